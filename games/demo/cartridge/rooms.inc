; The rooms: 16 x 15 cells of 16 pixels. The left and right edges are joined.

ROOM_COUNT = 3

; A kind of cell: its character in the maps, its name, and how it looks.
.macro cell_kinds action
        action '.', SKY,     PICTURE_SKY,    COLOURS_STEEL
        action ',', STARS,   PICTURE_STARS,  COLOURS_LIGHT
        action 'C', MOON,    PICTURE_MOON,   COLOURS_LIGHT
        action 'H', HERO,    PICTURE_SKY,    COLOURS_STEEL
        action 'B', BAT,     PICTURE_SKY,    COLOURS_STEEL
        action '*', GEM,     PICTURE_SKY,    COLOURS_STEEL
        action 'D', DOOR,    PICTURE_DOOR,   COLOURS_LIGHT
        action '^', SPIKES,  PICTURE_SPIKES, COLOURS_STEEL
        action 'S', SPRING,  PICTURE_SPRING, COLOURS_WOOD
        action '=', PLANK,   PICTURE_PLANK,  COLOURS_WOOD   ; from here on, they can be stood on
        action '#', ROCK,    PICTURE_ROCK,   COLOURS_ROCK   ; from here on, they are solid
        action 'T', TURF,    PICTURE_TURF,   COLOURS_ROCK
        action '_', CEILING, PICTURE_SKY,    COLOURS_STEEL
.endmacro

.macro name_kind character, name, picture, colours
        name = next_kind
        .charmap character, next_kind
        next_kind .set next_kind + 1
.endmacro
.macro list_picture character, name, picture, colours
        .byte picture
.endmacro
.macro list_colours character, name, picture, colours
        .byte colours
.endmacro

.rodata

kind_pictures:
        cell_kinds list_picture
kind_colours:
        cell_kinds list_colours

next_kind .set 0
        cell_kinds name_kind

; A room takes a page, so that a cell's number is the low byte of its address.
.macro room_top
        .align $100, 0
        .byte "________________"
        .byte "................"
.endmacro

        .align $100
rooms:  room_top
        .byte ".,....,..,....,."
        .byte "...C........D..."
        .byte ",.......,.TTTT.,"
        .byte ".*.,...==..##..."
        .byte "TTT............,"
        .byte "##...==..,..B..."
        .byte "..,.....,....*.."
        .byte "...==.......TTT."
        .byte ",.....,...==.#.."
        .byte ".==....TT....#.,"
        .byte "....,..##.,..#*."
        .byte "..H...T##.S^^#.."
        .byte "TTTTTT###TTTT#TT"

        room_top
        .byte "..,......,...C.."
        .byte ".*...,.......,.."
        .byte "TTT....D...,..*."
        .byte "##..,.TTT....TTT"
        .byte "#......#..==...#"
        .byte "#.==.B.#,......#"
        .byte "#,.....#....==.#"
        .byte "#...==.#*......#"
        .byte "...,...#TT..,..."
        .byte ".==....##....==."
        .byte ".....,....,....."
        .byte "...H.S..^^..S..."
        .byte "TTTTTTTTTTTTTTTT"

        room_top
        .byte ".,..C....,....,."
        .byte ".......*....,..."
        .byte "..D..,TTT......."
        .byte ".TTT...#...==.,."
        .byte "..#..,.#.,......"
        .byte ",.#*...#......=="
        .byte "..#T...#..B....."
        .byte "..##.,.#....,..."
        .byte "...#...#..*..==."
        .byte ".,.....,..T....."
        .byte "..........#..,.."
        .byte ".H..^TT^^^#^^S.."
        .byte "TTTTT##TTT#TTTTT"
        .align $100, 0
