; Reads the pad once a frame, and calls `light`. In every 16th it also calls `heavy` 30 times, which is too much.
; `heavy` first runs when the clock at $11 is 16. Each 64th frame draws a random number, with 3 calls of `shift`.
    .byte "NES", $1A, 1, 1
    .res 10
    .org $C000
reset:
    ldx #$FF
    txs
    inx
    stx $11
    stx $12
    lda #$A7
    sta $0340
    sta $0341
:   bit $2002
    bpl :-
:   bit $2002
    bpl :-
    lda #$80
    sta $2000
loop:
    jsr wait
    ldx #1
    stx $4016
    dex
    stx $4016
    lda $4016
    jsr light
    inc $11
    lda $11
    and #15
    bne loop
    jsr work
    lda $11
    and #63
    bne loop
    jsr draw
    jmp loop

    .res $C100 - *
wait:
    lda $10
:   cmp $10
    beq :-
    rts
    .res $C200 - *
light:                      ; $12 jumps about, but is no generator
    lda $C000,x
    nop
    ldx $11
    eor $C000,x
    sta $12
    rts
    .res $C300 - *
work:
    ldy #30
:   jsr heavy
    dey
    bne :-
    rts
    .res $C400 - *
heavy:                      ; 2 + 256 * 5 - 1 + 6 cycles
    ldx #0
:   dex
    bne :-
    rts
    .res $C500 - *
draw:
    jsr shift
    jsr shift
    jsr shift
    lda $0340               ; $C509
    rts
    .res $C600 - *
shift:                      ; high byte first
    lsr $0340
    ror $0341
    bcc :+
    lda $0340
    eor #$B4
    sta $0340
:   rts
    .res $C700 - *
nmi:
    inc $10
    rti
    .res $FFFA - *
    .addr nmi, reset, nmi
    .res $2000
