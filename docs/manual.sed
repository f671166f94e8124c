# A terminal has no typewriter font, so code is bold.
s/\\f\((CR\|C\)/\\fB/g
# Names and options are typed or searched for: keep them whole, with real minus signs.
/^\./!s/\(^\|[^\\]\)--/\1\\-\\-/g
/^\./!s/\([^\\]\)-/\1\\-/g
/^\.TH /a\
.nh\
.ad l
# Some versions of the man macros turn hyphenation back on after an example.
/^\.EE/a\
.nh
