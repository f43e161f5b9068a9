# An arbitrary, repeatable probability for each pair, from the length of its second argument.
BEGIN { FS = "\t"; print "id,probability" > out }
FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
{ print $column["id"] "," (length($column["arg2"]) * step + seed * FNR) % 17 / 16 > out }
