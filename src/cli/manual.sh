#!/bin/sh
# Usage: manual.sh PROGRAM. Prints the man page, generated from the --help output of PROGRAM.
set -eu
program=$1

print_verbatim() {
    echo .nf
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/…/.../g' -e "s/^[.']/\\\\\\&&/"
    echo .fi
}

help=$("$program" --help)
printf '.TH DISCOSWEEP 1 "" "%s" "User Commands"\n.SH NAME\n' "$("$program" --version)"
printf '%s\n' "$help" | sed -n '1s/: / \\- /p'
echo .SH SYNOPSIS
printf '%s\n' "$help" | sed -e 1,2d -e 's/^Usage: //' | print_verbatim
for command in $(printf '%s\n' "$help" | awk '/^Commands:/ { in_list = 1; next } !NF { in_list = 0 } in_list { print $1 }'); do
    printf '.SH "DISCOSWEEP %s"\n' "$(echo "$command" | tr '[:lower:]' '[:upper:]')"
    "$program" "$command" --help | sed -e 1d -e '2s/^ *//' -e '/^Help Options:/,/^$/d' -e 's/^Application //' | print_verbatim
done
printf '.SH "SEE ALSO"\nThe manual is in share/doc/discosweep, under the installation prefix.\n'
