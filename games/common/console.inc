; What every cartridge here needs of the console: start-up, the pad, the screen and a beep.
; The game defines `main`, `nmi`, `palette` (32 colours), and in zero page `pad`, `pressed` and `vblanks`.

PPU_CONTROL = $2000
PPU_MASK    = $2001
PPU_STATUS  = $2002
PPU_SCROLL  = $2005
PPU_ADDRESS = $2006
PPU_DATA    = $2007
PULSE       = $4000
OAM_DMA     = $4014
APU_ENABLE  = $4015
PAD_PORT    = $4016
APU_FRAME   = $4017

NAMETABLE  = $2000
ATTRIBUTES = $23C0
PALETTES   = $3F00

sprite_y     := $0200
sprite_tile  := $0201
sprite_flags := $0202
sprite_x     := $0203
OFF_SCREEN = $F8

BUTTON_A     = $80
BUTTON_B     = $40
BUTTON_START = $10
BUTTON_LEFT  = $02
BUTTON_RIGHT = $01

.macro aim_ppu address
        lda #>(address)
        sta PPU_ADDRESS
        lda #<(address)
        sta PPU_ADDRESS
.endmacro

.macro negate
        eor #$FF
        clc
        adc #1
.endmacro

.segment "HEADER"
        .byte "NES", $1A, 1, 1

.segment "VECTORS"
        .addr nmi, reset, reset

.code

reset:  sei
        ldx #$FF
        txs
        inx
        stx PPU_CONTROL
        stx PPU_MASK
        lda #$40
        sta APU_FRAME
        bit PPU_STATUS
:       bit PPU_STATUS          ; the PPU ignores writes until its second frame
        bpl :-
        txa
:       .repeat 8, page
        sta page * $100, x
        .endrepeat
        inx
        bne :-
:       bit PPU_STATUS
        bpl :-
        aim_ppu PALETTES
:       lda palette, x
        sta PPU_DATA
        inx
        cpx #32
        bne :-
        lda #1
        sta APU_ENABLE
        jmp main

; Sets `pad` to the buttons that are held, and `pressed` to those that have just gone down.
read_pad:
        ldx pad
        lda #1
        sta PAD_PORT
        sta pad                 ; this bit falls out after eight shifts
        lsr
        sta PAD_PORT
:       lda PAD_PORT
        lsr
        rol pad
        bcc :-
        txa
        eor #$FF
        and pad
        sta pressed
        rts

wait_for_vblank:
        lda vblanks
:       cmp vblanks
        beq :-
        rts

; Stops the picture and the NMI and hides the sprites, so that a new screen can be drawn.
screen_off:
        ldx #0
        stx PPU_CONTROL
        stx PPU_MASK
        lda #OFF_SCREEN
:       sta sprite_y, x
        inx
        bne :-
        rts

; The picture comes back at the next NMI.
screen_on:
        bit PPU_STATUS
        lda #$80
        sta PPU_CONTROL
        rts

; The last thing that an NMI handler does. It changes only A.
show_frame:
        lda #>sprite_y
        sta OAM_DMA
        lda #0
        sta PPU_SCROLL
        sta PPU_SCROLL
        lda #$80
        sta PPU_CONTROL
        lda #$1E
        sta PPU_MASK
        inc vblanks
        rts

; Plays a short fading note whose period is A. It changes only A.
beep:   sta PULSE + 2
        lda #$82
        sta PULSE
        lda #$08
        sta PULSE + 1
        sta PULSE + 3
        rts
