; A DOS program that keeps its state where the Prince of Persia hook looks for it.
; On each tick of the BIOS clock it makes three draws and counts one frame.
        org 0x100

hook    equ 0x2001
rng     equ hook - 0x233
minutes equ hook + 0xCBD
ticks   equ hook + 0xCC3

        mov dword [rng], 12345
        mov word [minutes], 60
        mov word [ticks], 5

        ; The pattern is stored inverted, so that memory holds it only once.
        mov si, inverted
        mov di, hook
        mov cx, 10
.copy:  lodsb
        not al
        stosb
        loop .copy

frame:  sti
        hlt
        mov eax, [rng]
        mov cx, 3
.draw:  imul eax, eax, 214013
        add eax, 2531011
        loop .draw
        mov [rng], eax
        dec word [ticks]
        jnz frame
        mov word [ticks], 719
        dec word [minutes]
        jmp frame

inverted:
        db 0xFF, 0xFF, 0xFF, 0x4F, 0xE2, 0xD4, 0xF0, 0xFF, 0xFF, 0xFF
