$0300/10#balls#first
\second
$C000#@loop#
