|..|...R...A|
|.r|UDLRSsBA|
