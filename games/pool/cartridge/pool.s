; Crater Pool: pocket every ball. Left and Right turn the cursor, the power meter runs by itself, and B shoots.
;
; The controls, and the addresses below, are those of Lunar Ball, so that one profile serves both games.
; Pocketing on successive shots raises the rate, which multiplies the points and so makes the tally slower.

BALLS = 8                       ; ball 0 is the cue ball

stage     := $0187              ; from 1
shot      := $018E              ; from 1 in each stage
rate      := $01C4
status    := $0300              ; these five have a byte for each ball
ball_y    := $0330
ball_x    := $0370
speed     := $03A0              ; in 64ths of a pixel a frame
direction := $03C0              ; 0 is right and 64 is down
power     := speed              ; while aiming
angle     := direction
meter_step := $03B0
table_map := $0600

y_part    := $0320              ; in 256ths of a pixel
x_part    := $0360
travel    := $0390              ; speed that has not yet added up to a pixel; or frames left to drop

STACK_TOP = $7F                 ; the rest of that page holds variables

ABSENT   = $00
AT_REST  = $A1
MOVING   = $A2
DROPPING = $83
POCKETED = $03

POWER_LOW   = $12
POWER_HIGH  = $FF
POWER_STEP  = 3
TURN_DELAY  = 15                ; frames before a held button repeats
TALLY_PACE  = 10                ; frames for each hundred points
PERFECT_BONUS = 8               ; hundreds, for a table cleared without a miss

.zeropage

scratch:        .res 8
pointer:        .res 2
vblanks:        .res 1
pad:            .res 1
pressed:        .res 1
turning:        .res 1          ; the direction button held on the frame before
turn_wait:      .res 1
last_power:     .res 1
last_angle:     .res 1
balls_left:     .res 1
pocketed:       .res 1          ; by this shot
missed:         .res 1          ; some shot on this table pocketed nothing
busy:           .res 1          ; some ball moved or dropped on this frame
cue_home_x:     .res 1
cue_home_y:     .res 1
countdown:      .res 1
hundreds:       .res 1
score_digits:   .res 4          ; hundreds first
panel_changed:  .res 1
panel:          .res 28         ; the tiles of the line of numbers

.include "console.inc"
.include "pixels.inc"
.include "font.inc"
.include "pictures.inc"
.include "geometry.inc"
.include "balls.inc"
.include "screen.inc"
.include "tables.inc"

.code

main:   ldx #STACK_TOP
        txs
        lda #1
        sta rate
        lda #POWER_LOW
        sta last_power
        lda #POWER_STEP
        sta meter_step
@stage: inc stage
        jsr load_table
@round: inc shot
        jsr update_panel
        jsr aim
        jsr roll
        jsr tally
        jsr return_cue_ball
        lda balls_left
        bne @round
        lda missed
        bne @stage
        lda #PERFECT_BONUS
        jsr count_points
        jmp @stage

nmi:    pha
        lda panel_changed
        beq :+
        jsr send_panel
:       jsr show_frame
        pla
        rti

next_frame:
        jsr wait_for_vblank
        jmp read_pad

; Returns on the frame of the shot.
aim:    lda last_power
        sta power
        lda last_angle
        sta angle
        lda #0
        sta turning
@frame: jsr draw_cursor
        jsr next_frame
        bit pressed
        bvs @shoot
        jsr turn
        jsr run_meter
        jmp @frame
@shoot: lda power
        sta last_power
        lda angle
        sta last_angle
        lda #MOVING
        sta status
        jsr hide_cursor
        lda #$C0
        jmp beep

; A press turns one step. A button that stays down turns one step a frame after a delay.
turn:   lda pad
        and #BUTTON_LEFT | BUTTON_RIGHT
        cmp turning
        sta turning
        beq @held
        ldx #TURN_DELAY
        stx turn_wait
        bne @step
@held:  ldx turn_wait
        beq @step
        dec turn_wait
        rts
@step:  cmp #BUTTON_RIGHT
        bne :+
        inc angle
:       cmp #BUTTON_LEFT
        bne :+
        dec angle
:       rts

run_meter:
        lda power
        clc
        adc meter_step
        sta power
        cmp #POWER_HIGH
        beq @back
        cmp #POWER_LOW
        beq @back
        rts
@back:  lda meter_step
        negate
        sta meter_step
        rts

; Returns when every ball has stopped.
roll:   lda #0
        sta pocketed
@frame: jsr next_frame
        jsr move_balls
        lda busy
        bne @frame
        rts

; Each ball is worth `rate` hundreds.
tally:  lda pocketed
        bne @ball
        lda #1
        sta rate
        sta missed
        rts
@ball:  lda rate
        jsr count_points
        dec pocketed
        bne @ball
        lda rate
        cmp #99
        bcs :+
        inc rate
:       rts

; Adds A hundreds to the score, slowly.
count_points:
        sta hundreds
@point: ldx #0
:       inc score_digits, x
        lda score_digits, x
        cmp #10
        bcc :+
        lda #0
        sta score_digits, x
        inx
        cpx #4
        bne :-
:       jsr update_panel
        lda #$40
        jsr beep
        lda #TALLY_PACE
        sta countdown
:       jsr next_frame
        dec countdown
        bne :-
        dec hundreds
        bne @point
        rts

return_cue_ball:
        lda status
        cmp #POCKETED
        bne @done
        ldx #0
        lda cue_home_x
        ldy cue_home_y
        jmp place_ball
@done:  rts
