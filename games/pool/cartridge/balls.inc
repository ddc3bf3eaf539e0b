; How balls roll, bounce, collide and drop. X is the ball throughout.

BALL_SIZE   = 8
DROP_FRAMES = 12
SLOW        = 64                ; below this speed, friction doubles

MAP_LEFT    = 24
MAP_TOP     = 64
MAP_COLUMNS = 26
MAP_ROWS    = 19
FELT = $00
RAIL = $07
HOLE = $10                      ; this bit is set in pockets and in the void outside

.zeropage

new_x:          .res 2          ; the part, then the pixel
new_y:          .res 2
pixels_to_go:   .res 1
this_ball:      .res 1
other_ball:     .res 1
normal:         .res 1          ; the angle from this ball to the other
along:          .res 2          ; half of each ball's speed along the normal
across:         .res 2          ; and across it

.rodata

row_low:
        .repeat MAP_ROWS, row
        .byte <(table_map + row * MAP_COLUMNS - MAP_LEFT / 8)
        .endrepeat
row_high:
        .repeat MAP_ROWS, row
        .byte >(table_map + row * MAP_COLUMNS - MAP_LEFT / 8)
        .endrepeat

.code

; Puts ball X at rest at x = A and y = Y.
place_ball:
        sta ball_x, x
        tya
        sta ball_y, x
        lda #0
        sta x_part, x
        sta y_part, x
        sta speed, x
        sta travel, x
        lda #AT_REST
        sta status, x
        jmp draw_ball

move_balls:
        ldx #0
        stx busy
@ball:  lda status, x
        cmp #MOVING
        bne :+
        sta busy
        jsr roll_ball
        jmp @next
:       cmp #DROPPING
        bne @next
        sta busy
        dec travel, x
        bne @next
        lda #POCKETED
        sta status, x
        jsr hide_ball
@next:  inx
        cpx #BALLS
        bne @ball
        rts

.macro add_sine position, phase
        lda position
        clc
        adc sine_low + phase, y
        sta position
        lda position + 1
        adc sine_high + phase, y
        sta position + 1
.endmacro

roll_ball:
        lda speed, x
        cmp #SLOW
        sbc #1                  ; takes 2 below SLOW
        bcc @stop
        sta speed, x
        clc
        adc travel, x
        tay
        rol                     ; the top three of the nine bits are whole pixels
        rol
        rol
        and #7
        sta pixels_to_go
        tya
        and #63
        sta travel, x
        lda pixels_to_go
        bne advance_ball
        rts
@stop:  lda #AT_REST
        sta status, x
        lda #0
        sta speed, x
        sta travel, x
        rts

advance_ball:
        lda x_part, x
        sta new_x
        lda ball_x, x
        sta new_x + 1
        lda y_part, x
        sta new_y
        lda ball_y, x
        sta new_y + 1
        ldy direction, x
:       add_sine new_x, COSINE
        add_sine new_y, 0
        dec pixels_to_go
        bne :-

        lda sine_high + COSINE, y
        eor #BALL_SIZE / 2 - 1  ; the leading edge: 3 ahead, or 4 behind
        clc
        adc new_x + 1
        ldy ball_y, x
        jsr cell_at
        cmp #RAIL
        bne :+
        lda #128
        jsr rebound
        jmp @down
:       lda new_x
        sta x_part, x
        lda new_x + 1
        sta ball_x, x

@down:  ldy direction, x
        lda sine_high, y
        eor #BALL_SIZE / 2 - 1
        clc
        adc new_y + 1
        tay
        lda ball_x, x
        jsr cell_at
        cmp #RAIL
        bne :+
        lda #0
        jsr rebound
        jmp @moved
:       lda new_y
        sta y_part, x
        lda new_y + 1
        sta ball_y, x

@moved: jsr draw_ball
        lda ball_x, x
        ldy ball_y, x
        jsr cell_at
        and #HOLE
        beq find_contact
        lda #DROPPING
        sta status, x
        lda #DROP_FRAMES
        sta travel, x
        txa
        beq :+
        inc pocketed
        dec balls_left
:       lda #$70
        jmp beep

find_contact:
        ldy #BALLS - 1
@other: lda ball_x, y
        sec
        sbc ball_x, x
        clc
        adc #BALL_SIZE - 1
        cmp #2 * BALL_SIZE - 1
        bcs @next
        lda ball_y, y
        sec
        sbc ball_y, x
        clc
        adc #BALL_SIZE - 1
        cmp #2 * BALL_SIZE - 1
        bcs @next
        lda status, y
        cmp #AT_REST
        bcc @next
        sty other_ball
        cpx other_ball
        beq @next
        stx this_ball
        jsr collide
        ldx this_ball
        ldy other_ball
@next:  dey
        bpl @other
        rts

; Mirrors the direction, to A minus itself. A rail takes an eighth of the speed.
rebound:
        sec
        sbc direction, x
        sta direction, x
        lda speed, x
        lsr
        lsr
        lsr
        eor #$FF
        sec
        adc speed, x
        sta speed, x
        rts

; Returns the map's cell at x = A and y = Y.
cell_at:
        lsr
        lsr
        lsr
        sta scratch
        tya
        lsr
        lsr
        lsr
        tay
        lda row_low - MAP_TOP / 8, y
        sta pointer
        lda row_high - MAP_TOP / 8, y
        sta pointer + 1
        ldy scratch
        lda (pointer), y
        rts

; The other ball's position less this one's, in 16ths of a pixel.
.macro gap result, whole, part
        lda part, y
        sec
        sbc part, x
        sta result
        lda whole, y
        sbc whole, x
        .repeat 4
        asl result
        rol
        .endrepeat
        sta result
.endmacro

; Two balls that touch and are closing in swap their speeds along the line between them.
collide:
        gap vector_u, ball_x, x_part
        gap vector_v, ball_y, y_part
        jsr to_polar
        cmp #BALL_SIZE * 16
        bcs @done
        lda polar_angle
        sta normal
        jsr split_speed
        sta along
        sty across
        ldx other_ball
        jsr split_speed
        sta along + 1
        sty across + 1
        eor #$80                ; a signed comparison
        sta scratch
        lda along
        eor #$80
        cmp scratch
        bcc @done
        beq @done
        lda along
        ldy across + 1
        jsr join_speed
        ldx this_ball
        lda along + 1
        ldy across
        jsr join_speed
        lda #$28
        jmp beep
@done:  rts

; Returns half of the speed along the normal in A, and across it in Y.
split_speed:
        lda direction, x
        sec
        sbc normal
        sta scratch
        tay
        lda speed, x
        lsr
        jsr times_sine
        sta scratch + 1
        ldy scratch
        lda speed, x
        lsr
        jsr times_cosine
        ldy scratch + 1
        rts

; The reverse of split_speed.
join_speed:
        sta vector_u
        sty vector_v
        jsr to_polar
        asl
        bcc :+
        lda #$FF
:       sta speed, x
        lda polar_angle
        clc
        adc normal
        sta direction, x
        lda #MOVING
        sta status, x
        rts
