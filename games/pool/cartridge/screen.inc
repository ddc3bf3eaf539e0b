; Drawing: the table, the panel above it, and the sprites.

HEADING_PLACE = NAMETABLE + 2 * 32 + 2
PANEL_PLACE   = NAMETABLE + 3 * 32 + 2
METER_PLACE   = NAMETABLE + 5 * 32 + 2
TABLE_PLACE   = NAMETABLE + MAP_TOP / 8 * 32 + MAP_LEFT / 8
METER_LEFT    = 8 * 9
METER_TOP     = 8 * 5

; A sprite takes four bytes. The balls come first.
NEEDLE_SPRITE = 4 * BALLS
CURSOR_SPRITE = NEEDLE_SPRITE + 4
CURSOR_DOTS   = 3

.rodata

heading:
        text "STAGE  SHOT   RATE    SCORE "
meter:  text "POWER  "
        .res 16, TILE_METER
        text "     "
ball_colours:
        .byte 0, 1, 2, 3, 1, 2, 3, 1

.code

.macro send_line place, tiles
        aim_ppu place
        ldx #0
:       lda tiles, x
        sta PPU_DATA
        inx
        cpx #.sizeof(panel)
        bne :-
.endmacro

draw_table:
        aim_ppu NAMETABLE
        ldx #0
        txa
:       .repeat 4
        sta PPU_DATA
        .endrepeat
        inx
        bne :-
        send_line HEADING_PLACE, heading
        send_line METER_PLACE, meter
        aim_ppu ATTRIBUTES + MAP_TOP / 32 * 8
        lda #%01010101          ; the second palette, from the table's top down
        ldx #64 - MAP_TOP / 32 * 8
:       sta PPU_DATA
        dex
        bne :-
        aim_ppu TABLE_PLACE - MAP_LEFT / 8
@row:   lda row_low, x
        sta pointer
        lda row_high, x
        sta pointer + 1
        ldy #0
@cell:  lda #TILE_BLANK
        cpy #MAP_LEFT / 8
        bcc @send
        cpy #MAP_LEFT / 8 + MAP_COLUMNS
        bcs @send
        lda (pointer), y
        jsr cell_tile
@send:  sta PPU_DATA
        iny
        cpy #32
        bne @cell
        inx
        cpx #MAP_ROWS
        bne @row
        rts

cell_tile:
        cmp #RAIL
        bcc @felt
        beq @rail
        clc
        adc #TILE_VOID - HOLE
        rts
@felt:  lda #TILE_FELT
        rts
@rail:  lda #TILE_RAIL
        rts

update_panel:
        lda stage
        ldx #1
        jsr write_number
        lda shot
        ldx #8
        jsr write_number
        lda rate
        ldx #15
        jsr write_number
        .repeat 4, digit
        lda score_digits + 3 - digit
        clc
        adc #TILE_DIGITS
        sta panel + 21 + digit
        .endrepeat
        lda #TILE_DIGITS
        sta panel + 25
        sta panel + 26
        sta panel_changed
        rts

; Writes the last two decimal digits of A at column X of the panel.
write_number:
        ldy #TILE_DIGITS
@tens:  cmp #10
        bcc @units
        sbc #10
        iny
        cpy #TILE_DIGITS + 10
        bne @tens
        beq write_number
@units: adc #TILE_DIGITS
        sta panel + 1, x
        sty panel, x
        rts

; Runs in the NMI, and changes only A.
send_panel:
        txa
        pha
        send_line PANEL_PLACE, panel
        lda #0
        sta panel_changed
        pla
        tax
        rts

; Returns the offset of ball X's sprite in Y.
.macro ball_sprite
        txa
        asl
        asl
        tay
.endmacro

draw_ball:
        ball_sprite
        lda ball_y, x
        sec
        sbc #BALL_SIZE / 2 + 1  ; a sprite shows one line below its y
        sta sprite_y, y
        lda ball_x, x
        sbc #BALL_SIZE / 2
        sta sprite_x, y
        lda #TILE_BALL
        sta sprite_tile, y
        lda ball_colours, x
        sta sprite_flags, y
        rts

hide_ball:
        ball_sprite
        lda #OFF_SCREEN
        sta sprite_y, y
        rts

; Draws the needle of the meter, and a dotted line from the cue ball.
draw_cursor:
        lda power
        lsr
        clc
        adc #METER_LEFT - 4
        sta sprite_x + NEEDLE_SPRITE
        lda #METER_TOP - 1
        sta sprite_y + NEEDLE_SPRITE
        lda #TILE_NEEDLE
        sta sprite_tile + NEEDLE_SPRITE
        ldx #0
        stx sprite_flags + NEEDLE_SPRITE
@dot:   ldy angle
        jsr dot_distance
        jsr times_cosine
        clc
        adc sprite_x
        sta sprite_x + CURSOR_SPRITE, x
        ldy angle
        jsr dot_distance
        jsr times_sine
        clc
        adc sprite_y
        sta sprite_y + CURSOR_SPRITE, x
        lda #TILE_DOT
        sta sprite_tile + CURSOR_SPRITE, x
        lda #0
        sta sprite_flags + CURSOR_SPRITE, x
        .repeat 4
        inx
        .endrepeat
        cpx #4 * CURSOR_DOTS
        bne @dot
        rts

; The dot whose sprite is X bytes on lies 4 X + 12 pixels from the ball.
dot_distance:
        txa
        asl
        asl
        adc #12
        rts

hide_cursor:
        lda #OFF_SCREEN
        .repeat CURSOR_DOTS, dot
        sta sprite_y + CURSOR_SPRITE + 4 * dot
        .endrepeat
        rts
