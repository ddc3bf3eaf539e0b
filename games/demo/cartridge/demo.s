; Moon Hop: pick up the gems, and the door opens. Left and Right run, and A jumps.
;
; What makes the fastest route hard to see: a running jump goes higher, A against a wall kicks off it, a bat
; is a springboard, and the screen's left and right edges are joined.

GEM_COUNT = 3

.enum
        MODE_PLAYING
        MODE_HURT
        MODE_CLEARED
.endenum

.zeropage

scratch:        .res 6
map:            .res 2          ; the room's cells
vblanks:        .res 1
pad:            .res 1
pressed:        .res 1
pause:          .res 1          ; frames until a room starts again
clock_digits:   .res 4          ; `clock` in decimal, units first

        .assert * = $10, error, "profiles and docs know these addresses"
hero_x:         .res 1          ; $10: the middle, in pixels
hero_y:         .res 1          ; $11: just under the feet; it grows downwards
hero_x_part:    .res 1          ; $12: in 256ths of a pixel
hero_y_part:    .res 1          ; $13
speed_x:        .res 1          ; $14: signed, in 16ths of a pixel a frame
speed_y:        .res 1          ; $15
on_ground:      .res 1          ; $16
jump_held:      .res 1          ; $17
gems:           .res 1          ; $18: how many have been picked up
gem_bits:       .res 1          ; $19: which ones
mode:           .res 1          ; $1A
room:           .res 1          ; $1B: from 0
bat_x:          .res 1          ; $1C
bat_y:          .res 1          ; $1D
clock:          .res 2          ; $1E: frames played in this room
facing:         .res 1          ; $20: the sprite flag that mirrors the hero
wall_side:      .res 1          ; $21: the direction button that leads into the wall just hit, or 0
gem_cells:      .res GEM_COUNT

.include "console.inc"
.include "pixels.inc"
.include "font.inc"
.include "pictures.inc"
.include "screen.inc"
.include "hero.inc"
.include "rooms.inc"

.code

main:   jsr load_room
frame:  jsr draw_actors
        jsr wait_for_vblank
        jsr read_pad
        lda mode
        bne paused
        jsr tick_clock
        jsr move_bat
        jsr move_hero
        jsr touch_cell
        jsr touch_bat
        jmp frame

paused: dec pause
        bne frame
        lda mode
        cmp #MODE_CLEARED
        bne main
        inc room
        lda room
        cmp #ROOM_COUNT
        bcc main
        lda #0
        sta room
        beq main

nmi:    pha
        aim_ppu CLOCK_PLACE
        .repeat 4, digit
        lda clock_digits + 3 - digit
        clc
        adc #TILE_DIGITS
        sta PPU_DATA
        .endrepeat
        jsr show_frame
        pla
        rti

load_room:
        jsr screen_off
        lda #0
        ldx #gem_cells - pause - 1
:       cpx #room - pause
        beq :+
        sta pause, x
:       dex
        bpl :--
        sta map
        lda room
        clc
        adc #>rooms
        sta map + 1
        jsr draw_room
        jsr place_things
        jmp screen_on

; Finds the hero, the bat, the gems and the door on the map.
place_things:
        ldy #0
@cell:  lda (map), y
        cmp #HERO
        bne :+
        jsr cell_middle
        sta hero_y
        stx hero_x
        jmp @next
:       cmp #BAT
        bne :+
        jsr cell_middle
        sta bat_y
        stx bat_x
        jmp @next
:       cmp #DOOR
        bne :+
        jsr draw_gate
        jmp @next
:       cmp #GEM
        bne @next
        ldx gems
        sty gem_cells, x
        jsr draw_gem
        inc gems
@next:  iny
        bne @cell
        sty gems
        rts

; Returns the middle of the lower edge of cell Y: x in X and y in A.
cell_middle:
        tya
        .repeat 4
        asl
        .endrepeat
        ora #8
        tax
        tya
        and #$F0
        clc
        adc #16
        rts

; Returns the kind of the cell at x = X and y = A in A, and the cell's number in Y.
cell_at:
        and #$F0
        sta scratch
        txa
        .repeat 4
        lsr
        .endrepeat
        ora scratch
        tay
        lda (map), y
        rts

tick_clock:
        inc clock
        bne :+
        inc clock + 1
:       ldx #0
@digit: inc clock_digits, x
        lda clock_digits, x
        cmp #10
        bcc @done
        lda #0
        sta clock_digits, x
        inx
        cpx #4
        bne @digit
@done:  rts

; The bat flies left for ever, in waves.
move_bat:
        dec bat_x
        lda bat_x
        lsr
        bcc @done
        and #$08
        beq :+
        inc bat_y
        rts
:       dec bat_y
@done:  rts

; Acts on the cell that the middle of the hero is in.
touch_cell:
        lda hero_y
        sec
        sbc #HERO_HEIGHT / 2
        ldx hero_x
        jsr cell_at
        cmp #GEM
        bcc @done
        beq take_gem
        cmp #SPIKES
        beq hurt
        cmp #SPRING
        bne :+
        lda #<-SPRING_SPEED
        jmp launch
:       cmp #DOOR
        bne @done
        lda gems
        cmp #GEM_COUNT
        beq clear_room
@done:  rts

take_gem:
        ldx #GEM_COUNT
:       dex
        tya
        cmp gem_cells, x
        bne :-
        lda gem_masks, x
        bit gem_bits
        bne @done
        ora gem_bits
        sta gem_bits
        jsr hide_gem
        inc gems
        lda gems
        cmp #GEM_COUNT
        bne :+
        jsr hide_gate
:       lda #$38
        jmp beep
@done:  rts

gem_masks:
        .byte 1, 2, 4

clear_room:
        lda #MODE_CLEARED
        sta mode
        lda #120
        sta pause
        lda #$54
        jmp beep

hurt:   lda #MODE_HURT
        sta mode
        lda #40
        sta pause
        lda #$FF
        jmp beep

; Falling on the bat is a bounce. Any other touch hurts.
touch_bat:
        lda hero_x
        sec
        sbc bat_x
        clc
        adc #10
        cmp #21
        bcs @done
        lda hero_y
        sec
        sbc bat_y
        clc
        adc #14                 ; 0 when the feet are level with the bat's back
        cmp #22
        bcs @done
        cmp #10
        bcs hurt
        lda speed_y
        bmi @done
        lda #<-BOUNCE_SPEED
        jmp launch
@done:  rts
