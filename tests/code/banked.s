; A UxROM cartridge with one of each thing that the code tools must understand.
; The instructions that store to $60-$6F are all reachable, and those that store to $70 are not.
.export __STACKSIZE__ = $FFFF
    .byte "NES", $1A, 4, 0, $20, 0
    .res 8

.macro bank number
    .org $8000
.ident(.sprintf("bank%d", number)):
.endmacro

    bank 0
    sta $70
    rts
    .res $C000 - *, $FF

    bank 1
    lda #$11
    sta $60                 ; $8002
    rts
    .res $C000 - *, $FF

    bank 2                  ; only running the game shows that it is called
    lda #$22
    sta $61
    rts
    .res $9000 - *, $FF
    lda $62                 ; never called, but plainly a routine
    beq :+
    ldx #3
    stx $0503               ; $9006
:   lda #0
    sta $62
    rts
    .res $C000 - *, $FF

    .org $C000
reset:
    ldx #$FF
    txs
    lda #1
    jsr switch
    jsr $8000               ; $C008
    lda two
    jsr switch
    jmp (far)
back:
    ldx #1
    jsr by_halves
    ldx #2
    jsr by_words
    lda #1
    jsr inline
    jsr accesses
    lda #$80
    sta $2000
:   inc $6F
    lda #1
    bne :-
    sta $70

switch:

    tay
    sta numbers,y
    rts
numbers: .byte 0, 1, 2, 3
two:     .byte 2
far:     .addr call_far

by_halves:
    lda highs,x
    pha
    lda lows,x
    pha
    rts
lows:  .lobytes first - 1, second - 1
highs: .hibytes first - 1, second - 1
first:
    sta $63
    rts
second:
    sta $64
    .byte $2C               ; skips the next instruction
skipped:
    lda #5
    bcc :+
    bcs :+
    sta $70
:   rts

by_words:
    lda words+1,x
    sta $03
    lda words,x
    sta $02
    jmp ($02)
words: .addr third, fourth
third:
    sta $65
    jmp skipped
fourth:
    sta $66
    rts

inline:
    jsr engine
    .addr fifth, sixth
fifth:
    sta $67
    rts
sixth:
    sta $68
    rts
engine:
    asl a
    tay
    pla
    sta $00
    pla
    sta $01
    iny
    lda ($00),y
    sta $02
    iny
    lda ($00),y
    sta $03
    jmp ($02)

call_far:
    jsr $8000
    jmp back
    .res $D000 - *, $FF

accesses:
    lda #7
    sta $0502               ; $D002
    ldx #4
    inc $0500,x             ; $D007
    lda $0D06               ; $D00A, a mirror
    lda $0507               ; $D00D, just past the range
    lda $0402,y             ; $D010, one short of reaching it
    lda $0403,y             ; $D013
    lda #0
    sta $10
    lda #5
    sta $11
    ldy #5
    sta ($10),y             ; $D020
    lda $FF,x               ; $D022, wraps to $03
    lda a:$0010
    .byte $A7, $12          ; lax $12
    rts

nmi:
    inc $20                 ; $D02A
    rti
    .res $FFFA - *, $FF
    .addr nmi, reset, nmi
