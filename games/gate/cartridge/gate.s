; Gate: a password screen and nothing else. It takes passwords in the format of Bubble Bobble and keeps them
; where that game does, so `xref` and `sweep` can be tried without that game's ROM.
;
; Left and Right choose a letter, Up and Down change it, and Start checks the password.

LENGTH       = 5
LETTER_COUNT = 10
BUTTON_UP    = $08
BUTTON_DOWN  = $04

PASSWORD_PLACE = NAMETABLE + 13 * 32 + 13
CURSOR_X       = 13 * 8
CURSOR_Y       = 14 * 8

.zeropage

vblanks:        .res 1
pad:            .res 1
pressed:        .res 1
cursor:         .res 1
digits:         .res LENGTH     ; the password with its XOR chain undone
sum:            .res 1
verdict:        .res 1          ; where the message starts in `messages`

.bss
                .res $202
        .assert * = $0502, error, "the docs know these addresses"
password:       .res LENGTH     ; $0502: each letter's place in `alphabet`
level:          .res 1          ; $0507
super:          .res 1          ; $0508
extra:          .res 1          ; $0509

.include "console.inc"
.include "pixels.inc"
.include "font.inc"

.rodata

palette:
        .repeat 8
        .byte $0F, $30, $30, $30
        .endrepeat
alphabet:
        text "BAIFJCGEDH"
messages:
        text "     "
open:   text "OPEN "
wrong:  text "WRONG"

.code

main:   jsr screen_off
        aim_ppu NAMETABLE
        lda #TILE_BLANK
        tax
        ldy #4
:       sta PPU_DATA
        inx
        bne :-
        dey
        bne :-
        lda #CURSOR_Y
        sta sprite_y
        lda #TILE_LETTERS       ; an A makes a fair arrow
        sta sprite_tile
        jsr screen_on
frame:  lda cursor
        asl
        asl
        asl
        adc #CURSOR_X
        sta sprite_x
        jsr wait_for_vblank
        jsr read_pad
        jsr move_cursor
        jsr change_letter
        lda pressed
        and #BUTTON_START
        beq frame
        jsr check_password
        lda #open - messages
        bcs :+
        lda #wrong - messages
:       sta verdict
        jmp frame

move_cursor:
        ldx cursor
        lda pressed
        lsr                     ; Right
        bcc :+
        inx
:       lsr                     ; Left
        bcc :+
        dex
:       cpx #LENGTH
        bcs :+
        stx cursor
:       rts

change_letter:
        ldx cursor
        ldy password, x
        lda pressed
        and #BUTTON_UP
        beq :+
        iny
:       lda pressed
        and #BUTTON_DOWN
        beq :+
        dey
:       cpy #LETTER_COUNT
        bcs :+
        tya
        sta password, x
:       rts

; If the password is valid, sets the carry, `level`, `super` and `extra`.
check_password:
        lda password
        sta digits
        ldx #LENGTH - 1
:       lda password, x
        eor password - 1, x
        sta digits, x
        dex
        bne :-
        lda digits + 2
        and #1
        clc
        adc digits
        adc digits + 1
        adc digits + 3
        sta sum
        lda digits + 2          ; two of its bits are the top of the checksum
        and #6
        asl
        asl
        ora digits + 4
        cmp sum
        beq unpack
        clc
        rts

unpack: lda digits + 2
        lsr
        lda digits + 1
        rol
        sta level
        lda digits
        asl
        asl
        asl
        asl
        ora level
        sta level
        lda digits + 3
        and #3
        sta extra
        lda digits + 3
        lsr
        lsr
        sta super
        sec
        rts

; It only ever interrupts wait_for_vblank, which keeps nothing in X or Y.
nmi:    pha
        aim_ppu PASSWORD_PLACE
        ldx #0
:       ldy password, x
        lda alphabet, y
        sta PPU_DATA
        inx
        cpx #LENGTH
        bne :-
        aim_ppu PASSWORD_PLACE + 3 * 32
        ldy verdict
:       lda messages, y
        sta PPU_DATA
        iny
        dex
        bne :-
        jsr show_frame
        pla
        rti
