; How the hero moves. Speeds are in 16ths of a pixel a frame.

HERO_HEIGHT  = 14
HERO_REACH   = 5                ; from the middle to a side
RUN_SPEED    = 32
RUN_GAIN     = 2
JUMP_SPEED   = 76               ; a quarter of the running speed is added
KICK_SPEED   = 64
BOUNCE_SPEED = 88
SPRING_SPEED = 108
FALL_SPEED   = 80
GRAVITY      = 4                ; twice that in a jump once A is let go

; Adds a signed speed to a position.
.macro advance whole, part, speed
        lda speed
        .repeat 4
        asl
        .endrepeat
        clc
        adc part
        sta part
        php
        lda speed
        eor #$80                ; a shift of a signed number, without a branch
        .repeat 4
        lsr
        .endrepeat
        sec
        sbc #8
        plp
        adc whole
        sta whole
.endmacro

.code

move_hero:
        jsr run
        jsr move_across
        jsr jump
        jmp move_down

run:    lda pad
        and #BUTTON_LEFT | BUTTON_RIGHT
        cmp #BUTTON_RIGHT
        beq @right
        cmp #BUTTON_LEFT
        beq @left
        lda speed_x             ; with neither, slow down
        beq @done
        bmi @more
        bpl @less
@right: lda #0
        sta facing
        lda speed_x
        cmp #RUN_SPEED
        beq @done
@more:  clc
        adc #RUN_GAIN
        sta speed_x
@done:  rts
@left:  lda #MIRRORED
        sta facing
        lda speed_x
        cmp #<-RUN_SPEED
        beq @done
@less:  sec
        sbc #RUN_GAIN
        sta speed_x
        rts

move_across:
        lda #0
        sta wall_side
        lda hero_x
        sta scratch + 1
        advance hero_x, hero_x_part, speed_x
        ldy #BUTTON_RIGHT
        lda #HERO_REACH
        bit speed_x
        bpl :+
        ldy #BUTTON_LEFT
        lda #<-HERO_REACH
:       sty scratch + 2
        clc
        adc hero_x
        tax
        lda hero_y
        sec
        sbc #1
        jsr cell_at
        cmp #ROCK
        bcs @wall
        lda hero_y
        sec
        sbc #HERO_HEIGHT
        jsr cell_at
        cmp #ROCK
        bcs @wall
        rts
@wall:  lda scratch + 1
        sta hero_x
        lda scratch + 2
        sta wall_side
        lda #0
        sta speed_x
        ldx scratch + 2         ; lean on the wall, so that pushing touches it on every frame
        lda @leaning - 1, x
        sta hero_x_part
        rts
@leaning:
        .byte $F0, $00

jump:   lda pad
        and #BUTTON_A
        bne :+
        sta jump_held
        rts
:       cmp jump_held
        beq @done
        sta jump_held
        lda on_ground
        beq @kick
        lda speed_x
        bpl :+
        negate
:       lsr
        lsr
        clc
        adc #JUMP_SPEED
        negate
        jmp launch
@kick:  lda wall_side
        and pad
        beq @done
        ldx #RUN_SPEED
        cmp #BUTTON_LEFT
        beq :+
        ldx #<-RUN_SPEED
:       stx speed_x
        lda #<-KICK_SPEED
        jmp launch
@done:  rts

; Sends the hero upwards at speed A.
launch: sta speed_y
        lda #0
        sta on_ground
        lda #$A0
        jmp beep

move_down:
        lda speed_y
        bpl @fall
        cmp #<-KICK_SPEED       ; the first rush of a spring or a bounce cannot be cut short
        bcc @pull
        bit jump_held
        bmi @pull
        adc #GRAVITY - 1        ; the carry is set
        jmp @pull
@fall:  cmp #FALL_SPEED
        bcs @move
@pull:  clc
        adc #GRAVITY
        sta speed_y
@move:  lda hero_y
        sta scratch + 1
        advance hero_y, hero_y_part, speed_y
        ldx #0
        stx on_ground
        bit speed_y
        bmi @rising
        jsr kind_across
        cmp #PLANK
        bcc @done
        lda hero_y              ; a plank holds only those who come from above
        and #$F0
        cmp scratch + 1
        bcc @done
        inc on_ground
        bne @stop
@rising:
        sec
        sbc #HERO_HEIGHT
        jsr kind_across
        cmp #ROCK
        bcc @done
        lda scratch + 1
@stop:  sta hero_y
        lda #0
        sta hero_y_part
        sta speed_y
@done:  rts

; Returns the firmer of the two cells that the hero's sides touch at y = A.
kind_across:
        sta scratch + 2
        lda hero_x
        sec
        sbc #HERO_REACH
        tax
        lda scratch + 2
        jsr cell_at
        sta scratch + 3
        lda hero_x
        clc
        adc #HERO_REACH
        tax
        lda scratch + 2
        jsr cell_at
        cmp scratch + 3
        bcs :+
        lda scratch + 3
:       rts
