; Drawing: the room, the line of text at the top, and the sprites.

TITLE_PLACE = NAMETABLE + 2 * 32 + 1
ROOM_PLACE  = TITLE_PLACE + 16
CLOCK_PLACE = TITLE_PLACE + 26
MIRRORED    = $40

; Each actor is four sprites, which take 16 bytes.
HERO_SPRITES = 0
BAT_SPRITES  = 16
GATE_SPRITES = 32
GEM_SPRITES  = 48

actor_x       = scratch + 1
actor_y       = scratch + 2
actor_picture = scratch + 3
actor_flags   = scratch + 4

.rodata

title:  text "MOON HOP   ROOM 1   FRAME"
TITLE_LENGTH = * - title

.code

draw_room:
        aim_ppu NAMETABLE
        ldy #0
@row:   lda #0
        jsr draw_half_row
        tya
        sec
        sbc #16
        tay
        lda #PICTURE_BELOW
        jsr draw_half_row
        cpy #15 * 16
        bne @row
        jsr draw_colours
        aim_ppu TITLE_PLACE
        ldx #0
:       lda title, x
        sta PPU_DATA
        inx
        cpx #TITLE_LENGTH
        bne :-
        aim_ppu ROOM_PLACE
        lda room
        clc
        adc #TILE_DIGITS + 1
        sta PPU_DATA
        rts

; Draws the upper (A = 0) or lower tiles of the 16 cells from Y on.
draw_half_row:
        sta scratch
:       lda (map), y
        tax
        lda kind_pictures, x
        clc
        adc scratch
        sta PPU_DATA
        adc #1
        sta PPU_DATA
        iny
        tya
        and #15
        bne :-
        rts

; An attribute byte colours a square of four cells.
draw_colours:
        lda #0
@square:
        sta scratch
        .repeat 4, corner
        lda scratch
        ora #corner / 2 * 16 + corner .mod 2
        tay
        lda (map), y
        tax
        lda kind_colours, x
        lsr
        ror scratch + 1
        lsr
        ror scratch + 1
        .endrepeat
        lda scratch + 1
        sta PPU_DATA
        lda scratch
        ora #$10                ; a carry out of the column then skips the odd row
        clc
        adc #2
        and #$EE
        bne @square
        rts

draw_actors:
        ldy #PICTURE_LEAP
        lda on_ground
        beq @hero
        ldy #PICTURE_STAND
        lda hero_x
        and #8
        beq @hero
        lda speed_x
        beq @hero
        ldy #PICTURE_RUN
@hero:  sty actor_picture
        lda facing
        ldy mode
        cpy #MODE_HURT
        bne :+
        ora #COLOURS_BAT
:       sta actor_flags
        lda hero_y
        ldx hero_x
        jsr place_actor
        ldx #HERO_SPRITES
        jsr draw_actor

        ldy #PICTURE_BAT_UP
        lda bat_x
        and #8
        beq :+
        ldy #PICTURE_BAT_DOWN
:       sty actor_picture
        lda #COLOURS_BAT
        sta actor_flags
        lda bat_y
        ldx bat_x
        jsr place_actor
        ldx #BAT_SPRITES
        jmp draw_actor

; Draws the gate in cell Y, and keeps Y.
draw_gate:
        lda #PICTURE_GATE
        sta actor_picture
        lda #COLOURS_GATE
        sta actor_flags
        jsr cell_middle
        jsr place_actor
        ldx #GATE_SPRITES
        jmp draw_actor

; Draws gem number `gems` in cell Y, and keeps Y.
draw_gem:
        lda #PICTURE_GEM
        sta actor_picture
        lda #COLOURS_GEM
        sta actor_flags
        jsr cell_middle
        jsr place_actor
        ldx gems
        lda gem_sprites, x
        tax
        jmp draw_actor

gem_sprites:
        .repeat GEM_COUNT, gem
        .byte GEM_SPRITES + 16 * gem
        .endrepeat

hide_gate:
        ldx #GATE_SPRITES
        bne hide_actor

; Hides gem number X.
hide_gem:
        lda gem_sprites, x
        tax
hide_actor:
        lda #OFF_SCREEN
        .repeat 4, corner
        sta sprite_y + 4 * corner, x
        .endrepeat
        rts

; Takes the middle of an actor's lower edge: x in X and y in A.
place_actor:
        sec
        sbc #17                 ; a sprite shows one line below its y
        sta actor_y
        stx actor_x
        rts

; Fills the four sprites from offset X.
draw_actor:
        lda actor_y
        sta sprite_y, x
        sta sprite_y + 4, x
        clc
        adc #8
        sta sprite_y + 8, x
        sta sprite_y + 12, x
        lda actor_picture
        sta sprite_tile, x
        adc #1
        sta sprite_tile + 4, x
        adc #PICTURE_BELOW - 1
        sta sprite_tile + 8, x
        adc #1
        sta sprite_tile + 12, x
        lda actor_flags
        .repeat 4, corner
        sta sprite_flags + 4 * corner, x
        .endrepeat
        and #MIRRORED           ; a mirrored picture's halves change places
        lsr
        lsr
        lsr
        sta scratch
        adc actor_x
        sec
        sbc #8
        sta sprite_x, x
        sta sprite_x + 8, x
        lda actor_x
        sec
        sbc scratch
        sta sprite_x + 4, x
        sta sprite_x + 12, x
        rts
