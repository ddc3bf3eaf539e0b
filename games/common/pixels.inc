; Tiles drawn as text. `pixels` takes one row: '.', '-', '+' and '#' are colours 0 to 3, and blanks only
; separate. Every eighth row emits the tiles of the strip, left to right. `next_tile` is the number of the
; next tile to come.

next_tile .set 0
strip_row .set 0

.macro pixels text
        strip_column .set 0
        .repeat .strlen(text), i
            pixel .set .strat(text, i)
            .if pixel <> $20
                .if strip_column .mod 8 = 0
                    plane_0 .set 0
                    plane_1 .set 0
                .endif
                plane_0 .set plane_0 * 2 + (pixel = $2D || pixel = $23)
                plane_1 .set plane_1 * 2 + (pixel = $2B || pixel = $23)
                .ident(.sprintf("strip_%d", strip_column / 8 * 16 + strip_row)) .set plane_0
                .ident(.sprintf("strip_%d", strip_column / 8 * 16 + strip_row + 8)) .set plane_1
                strip_column .set strip_column + 1
            .endif
        .endrepeat
        strip_row .set (strip_row + 1) .mod 8
        .if strip_row = 0
            .repeat strip_column / 8 * 16, i
                .byte .ident(.sprintf("strip_%d", i))
            .endrepeat
            next_tile .set next_tile + strip_column / 8
        .endif
.endmacro
