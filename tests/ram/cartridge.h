#pragma once

// Builds notes.nes. On each NMI its clock at $10 goes up by 1, and it then keeps:
// - a score of 7 times the clock, at $20 as two BCD bytes, high first, and at $28 as four tiles from $30, low
// first;
// - an enemy's health of 200 less the clock, in slot clock / 8 % 4 of a table at $0302 with 16 bytes to a
// slot;
// - the clock in byte 5 of OAM, in colour 1 and at $2042 of the first screen.
void build_notes(void);
