; The tables, and how one is set up.

TABLE_COUNT = 4

; Marks for where balls start. On the map in RAM they are felt.
CUE_SPOT  = $80
BALL_SPOT = $81

source = scratch + 2
spot_x = scratch + 4
spot_y = scratch + 5

.code

load_table:
        jsr screen_off
        ldx #BALLS - 1
        lda #ABSENT
:       sta status, x
        dex
        bpl :-
        sta shot
        sta missed
        sta balls_left
        ldx stage
        dex
        txa
        and #TABLE_COUNT - 1
        tax
        lda table_low, x
        sta source
        lda table_high, x
        sta source + 1
        jsr copy_table
        jsr draw_table
        jsr screen_on
        jmp next_frame

copy_table:
        lda #<table_map
        sta pointer
        lda #>table_map
        sta pointer + 1
        lda #MAP_TOP + 4
        sta spot_y
@row:   lda #MAP_LEFT + 4
        sta spot_x
@cell:  ldy #0
        lda (source), y
        bpl :+
        jsr add_ball
        ldy #0
        lda #FELT
:       sta (pointer), y
        inc source
        bne :+
        inc source + 1
:       inc pointer
        bne :+
        inc pointer + 1
:       lda spot_x
        clc
        adc #8
        sta spot_x
        cmp #MAP_LEFT + 4 + 8 * MAP_COLUMNS
        bne @cell
        lda spot_y
        clc
        adc #8
        sta spot_y
        cmp #MAP_TOP + 4 + 8 * MAP_ROWS
        bne @row
        rts

; A is the kind of spot.
add_ball:
        ldy spot_y
        cmp #CUE_SPOT
        beq @cue
        inc balls_left
        ldx balls_left
        lda spot_x
        jmp place_ball
@cue:   ldx #0
        lda spot_x
        sta cue_home_x
        sty cue_home_y
        jmp place_ball

.rodata

table_low:
        .repeat TABLE_COUNT, table
        .byte <(tables + table * MAP_COLUMNS * MAP_ROWS)
        .endrepeat
table_high:
        .repeat TABLE_COUNT, table
        .byte >(tables + table * MAP_COLUMNS * MAP_ROWS)
        .endrepeat

.charmap '.', FELT
.charmap '#', RAIL
.charmap '_', HOLE
.charmap '(', HOLE + 1
.charmap ')', HOLE + 2
.charmap '[', HOLE + 3
.charmap ']', HOLE + 4
.charmap 'C', CUE_SPOT
.charmap 'o', BALL_SPOT

tables:
        .byte "__________________________"
        .byte "__________________________"
        .byte "##########################"
        .byte "#().........().........()#"
        .byte "#[].........[].........[]#"
        .byte "#........................#"
        .byte "#........................#"
        .byte "#..................o.....#"
        .byte "#................o.......#"
        .byte "#.....C........o...o.....#"
        .byte "#................o.......#"
        .byte "#..................o.....#"
        .byte "#........................#"
        .byte "#........................#"
        .byte "#().........().........()#"
        .byte "#[].........[].........[]#"
        .byte "##########################"
        .byte "__________________________"
        .byte "__________________________"

        .byte "_______############_______"
        .byte "_______#()......()#_______"
        .byte "_______#[]......[]#_______"
        .byte "_______#....o.....#_______"
        .byte "_______#..........#_______"
        .byte "########..........########"
        .byte "#()....................()#"
        .byte "#[]..........o.........[]#"
        .byte "#........................#"
        .byte "#...C......o...o.....o...#"
        .byte "#........................#"
        .byte "#()..........o.........()#"
        .byte "#[]....................[]#"
        .byte "########..........########"
        .byte "_______#..........#_______"
        .byte "_______#.....o....#_______"
        .byte "_______#()......()#_______"
        .byte "_______#[]......[]#_______"
        .byte "_______############_______"

        .byte "__________________________"
        .byte "##########################"
        .byte "#()....................()#"
        .byte "#[]....................[]#"
        .byte "#.........o.....o........#"
        .byte "#........................#"
        .byte "#........########........#"
        .byte "#........#______#..o.....#"
        .byte "#...C....#______#......()#"
        .byte "#........#______#......[]#"
        .byte "#........#______#..o.....#"
        .byte "#........########........#"
        .byte "#........................#"
        .byte "#.....o.....o.....o......#"
        .byte "#........................#"
        .byte "#()....................()#"
        .byte "#[]....................[]#"
        .byte "##########################"
        .byte "__________________________"

        .byte "###############___________"
        .byte "#().........()#___________"
        .byte "#[].........[]#___________"
        .byte "#.....C.......#___________"
        .byte "#.............#___________"
        .byte "#...o.....o...#___________"
        .byte "#.............############"
        .byte "#......................()#"
        .byte "#......##..............[]#"
        .byte "#......##.....o..........#"
        .byte "#........................#"
        .byte "#...o..........()...o....#"
        .byte "#..............[]........#"
        .byte "#........o...............#"
        .byte "#...................o....#"
        .byte "#........................#"
        .byte "#()....................()#"
        .byte "#[]....................[]#"
        .byte "##########################"
