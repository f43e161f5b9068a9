/* The work buffer of OpenBLAS, whose allocation it retries forever if the address space limit is too low. */
#pragma once

/* Makes OpenBLAS allocate its buffer, or fails as g_malloc does. Call it before each call of OpenBLAS. */
void blas_buffer_reserve();
