; See cartridge.h.
    .byte "NES", $1A, 1, 1
    .res 10
    .org $C000
reset:
    ldx #0
    txa
:   sta 0,x
    sta $0300,x
    inx
    bne :-
:   bit $2002
    bpl :-
:   bit $2002
    bpl :-
    lda #$80
    sta $2000
:   jmp :-

nmi:
    inc $10
    ldx #5
    stx $2003
    lda $10
    sta $2004
    ldx #$3F
    ldy #$01
    jsr to_video
    ldx #$20
    ldy #$42
    jsr to_video

    ldy #7
add_one:
    ldx #0
:   inc $30,x
    lda $30,x
    cmp #10
    bne :+
    lda #0
    sta $30,x
    inx
    bne :-
:   dey
    bne add_one
    ldx #3
:   lda $30,x
    ora #$30
    sta $28,x
    dex
    bpl :-
.repeat 2, pair
    lda $31 + 2 * pair
    asl
    asl
    asl
    asl
    ora $30 + 2 * pair
    sta $21 - pair
.endrepeat

    lda #0
.repeat 4, slot
    sta $0302 + 16 * slot
.endrepeat
    lda $10
    and #$18
    asl
    tax
    lda #200
    sec
    sbc $10
    sta $0302,x
    rti

to_video:
    stx $2006
    sty $2006
    sta $2007
    rts

    .res $D000 - *, $FF
    .byte $86, $80, $8C, $84, $24, $8E, $95, $84, $91 ; GAME OVER, where A is $80
    .res $FFFA - *, $FF
    .addr nmi, reset, nmi
    .res $1FFD
    .byte $12, $34, $56
