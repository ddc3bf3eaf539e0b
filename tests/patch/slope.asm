; A small 32-bit Linux program with the slope logic that the Sonic R recipe mends, at the same address.
; It reads a character's record, runs 60 frames of physics, and writes the record back.
; Its SlopeEnd and Input differ from the stand-ins of the vectors' first rows, so the recipe must read them.
bits 32
global _start

Speed     equ 0x44
Grounded  equ 0x72
Steepness equ 0xB4
RecordSize equ 0x100
Input     equ -0x34
Origin    equ 0x485000
%define pad_to(address) times (address) - Origin - ($ - $$) nop

section .bss
record: resb RecordSize

section .text
_start:
    mov eax, 3                          ; read
    xor ebx, ebx
    call transfer
    mov ebx, record
    mov esi, 60
.frame:
    call physics
    dec esi
    jnz .frame
    mov eax, 4                          ; write
    mov ebx, 1
    call transfer
    mov eax, 1                          ; exit
    xor ebx, ebx
transfer:
    mov ecx, record
    mov edx, RecordSize
    int 0x80
    ret

physics:
    enter 0x40, 0
    mov word [ebp+Input], 0
    pad_to(0x485E20)
    cmp word [ebx+Grounded], 0
    jz near SlopeEnd
    mov eax, [ebx+Steepness]
    sar eax, 16
    cmp eax, -3784
    jle near SlopeEnd
    mov eax, [ebx+0x40]
    sar eax, 16
    test eax, eax
    jnz short SlopeEnd
    test byte [ebp+Input+1], 0x11
    jz short Pull
    mov eax, [ebx+0x84]
    sar eax, 16
    test eax, eax
    jg short Pull
    mov dh, [ebp+Input]
    test dh, 8
    jz short Driven
    test dh, 0x80
    jnz short Pull
Driven:
    jmp SlopeEnd
    pad_to(0x485E8C)
Pull:
    add dword [ebx+Speed], 0x100
    pad_to(0x485EC0)
SlopeEnd:
    leave
    ret
