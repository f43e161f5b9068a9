/* The LZF compression that h5py has built in, and that HDF5 itself does not. */
#pragma once

/* Lets HDF5 read datasets that are compressed with LZF. Requires hdf5_init_library. */
void hdf5_lzf_register_filter();
