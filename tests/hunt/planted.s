; A game with one bug of each kind, or with -D SOUND=1 the same game with none. Right walks, and every 32 steps is
; a new level, up to 3. Left walks back, A shoots, B opens a menu that the movie never sees, and Up aims.
.ifndef SOUND
SOUND = 0
.endif
pad = $10
pressed = $11
position = $12              ; starts at 64
level = $13
aim = $14
old_pad = $15
shots = $16
tick = $17
jump = $18                  ; 2 bytes
shot_table = $0300          ; 8 bytes
update = $0308              ; a pointer
    .byte "NES", $1A, 1, 1, 2
    .res 9
    .org $C000
reset:
    ldx #0
    txa
:   sta 0,x
    sta $0300,x
    inx
    bne :-
    dex
    txs
    lda #64
    sta position
    lda #<walk
    sta update
    lda #>walk
    sta update+1
:   bit $2002
    bpl :-
:   bit $2002
    bpl :-
    lda #$80
    sta $2000
loop:
    lda tick
:   cmp tick
    beq :-
    jsr read_pad
    jsr through_update
    jsr shoot
    jsr take_aim
    jsr menu
    lda pressed             ; bug: Select in level 2 leaves 80 bytes on the stack
    and #$20
    beq loop
    lda level
    cmp #2
    bne loop
.if !SOUND
    ldx #40
:   pha
    pha
    dex
    bne :-
.endif
    jmp loop

nmi:
    inc tick
    rti

read_pad:
    lda pad
    sta old_pad
    ldx #1
    stx $4016
    dex
    stx $4016
    ldx #8
:   lda $4016
    lsr
    rol pad
    dex
    bne :-
    lda old_pad
    eor #$FF
    and pad
    sta pressed
    rts

    .res $C100 - *, $02
through_update:
    jmp (update)
walk:
    lda pad
    and #3
    cmp #2
    beq left
    bcs both
    lsr
    bcc done
    inc position
    lda position
    cmp #96
    bne done
    lda #64
    sta position
    ldx level
    cpx #3
    beq done
    inc level
done:
    rts
left:
    lda position
    cmp #64
.if SOUND
    beq done
.else
    bne :+
    lda level               ; bug: level 1 has no left wall
    cmp #1
    bne done
.endif
:   dec position
    rts
both:
.if !SOUND
    lda level               ; bug: Left and Right together, at one spot of level 0, lead to level 3
    bne done
    lda position
    cmp #80
    bne done
    lda #3
    sta level
.endif
    rts

    .res $C200 - *, $02
shoot:                      ; bug: the ninth shot lands on `update`, and sends it to $C1FF
    bit pressed
    bpl :+
    ldx shots
.if SOUND
    cpx #8
    bcs :+
.endif
    inc shots
    lda #$FF
    sta shot_table,x        ; $C20A
:   rts

    .res $C300 - *, $02
take_aim:                   ; Up and Down together give aim 3, which has no routine
    lda pad
    lsr
    lsr
    and #3
.if SOUND
    cmp #3
    bne :+
    lda #0
.endif
:   sta aim
    ldx #7
:   lda heights,x
    dex
    bpl :-
    lda level
    cmp #3
    bcs in_last_level
    ldx aim
    lda lows,x
    sta jump
    lda highs,x
    sta jump+1
    jmp (jump)              ; bug: aim 3 leads to RAM
in_last_level:
    lda aim
    cmp #3
    bne aimed
    lda #>(heights - 1)     ; bug: here it leads into a table
    pha
    lda #<(heights - 1)
    pha
aimed:
    rts
lows:  .byte <aimed, <aimed, <aimed, $40
highs: .byte >aimed, >aimed, >aimed, $03
heights: .byte $EA, $EA, $EA, $EA, $EA, $EA, $EA, $60

    .res $C400 - *, $02
menu:
    ldx #7                  ; code that is also read, as for a seed, is no data
:   lda opened,x
    dex
    bpl :-
    bit pressed
    bvs opened
    rts
opened:
    ldx #15                 ; a loop that clears other variables on purpose is no overflow
:   lda $0300,x
    sta $0300,x
    dex
    bpl :-
.repeat 12
    inc $20
.endrepeat
    lda #$60                ; nor is a call of RAM by its address a glitch, even from RAM
    sta $0600
    sta $6000               ; nor a jump table in an overlay in cartridge RAM
    sta $7000
    jsr $6000
    jsr into_overlay
    ldx #8                  ; nor another use of a pointer's bytes in the zero page
    sta jump-8,x
    lda #$4C
    sta $0500
    lda #0
    sta $0501
    lda #6
    sta $0502
    jmp $0500
into_overlay:
    lda #$6F
    pha
    lda #$FF
    pha
    rts

    .res $FFFA - *, $02
    .addr nmi, reset, nmi
    .res $2000
