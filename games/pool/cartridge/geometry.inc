; Angles have 256 steps. Lengths are bytes.

; 255 sin(i) for i in 0..127, by Bhaskara's formula.
.define sine_size(i) ((i) * (128 - (i)) * 16 * 255 / (5 * 128 * 128 - 4 * (i) * (128 - (i))))

; The angle of (u, v) for v <= u, from atan(t) ~ 32 t + 11 t (1 - t).
.define shallow_angle(u, v) ((32 * (v) * (u) + 11 * (v) * ((u) - (v)) + (u) * (u) / 2) / ((u) * (u)))

.rodata

; 255 sin(angle) as 16 bits. A further quarter turn follows, so that `+ COSINE` gives the cosine.
COSINE = 64
sine_low:
        .repeat 256 + COSINE, i
        .byte <(sine_size {i .mod 128} * (1 - (i & 128) / 64))
        .endrepeat
sine_high:
        .repeat 256 + COSINE, i
        .byte >(sine_size {i .mod 128} * (1 - (i & 128) / 64))
        .endrepeat

; The angle of (u, v), at 16 v + u.
angles: .byte 0
        .repeat 255, i
            slope_u .set (i + 1) .mod 16
            slope_v .set (i + 1) / 16
            .if slope_v <= slope_u
                .byte shallow_angle slope_u, slope_v
            .else
                .byte 64 - shallow_angle slope_v, slope_u
            .endif
        .endrepeat

.zeropage

factor:         .res 1
product:        .res 1
vector_u:       .res 1          ; signed
vector_v:       .res 1
size_u:         .res 1
size_v:         .res 1
polar_angle:    .res 1

.code

; Returns A cos(Y) in A, signed. A is at most 127. Keeps X.
times_cosine:
        pha
        tya
        clc
        adc #COSINE
        tay
        pla
; Returns A sin(Y) in the same way.
times_sine:
        sta factor
        tya
        php
        and #127
        tay
        lda sine_low, y
        sta product
        lda #0
        .repeat 8
        lsr product
        bcc :+
        clc
        adc factor
:       ror
        .endrepeat
        adc #0                  ; round
        plp
        bpl :+
        negate
:       rts

; Returns the length of (vector_u, vector_v) in A and its angle in polar_angle. Keeps X.
to_polar:
        lda vector_u
        bpl :+
        negate
:       sta size_u
        sta factor
        lda vector_v
        bpl :+
        negate
:       sta size_v
        sta product
@fit:   lda factor              ; halve both until they fit the table
        ora product
        cmp #16
        bcc @look
        lsr factor
        lsr product
        bpl @fit
@look:  lda product
        .repeat 4
        asl
        .endrepeat
        ora factor
        tay
        lda angles, y
        sta polar_angle
        tay
        lda size_u
        jsr times_cosine
        sta size_u
        lda size_v
        ldy polar_angle
        jsr times_sine
        clc
        adc size_u
        pha
        lda polar_angle
        bit vector_u
        bpl :+
        negate
        eor #$80
:       bit vector_v
        bpl :+
        negate
:       sta polar_angle
        pla
        rts
