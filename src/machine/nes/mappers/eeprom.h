// A 24C01 or 24C02 in the mapper's own RAM. The game drives its clock and data lines, a bit at a time.
#pragma once

#include "machine/nes/mapper.h"

enum { EEPROM_SIZE = 256, EEPROM_FIRST_ROW = ROW_MAPPER + 8 };

// The small one has half the bytes, and takes the address in place of a device number.
void eeprom_drive(Lane *lane, bool small, bool clock, bool data);
// False while the chip pulls the data line low.
bool eeprom_output(Lane *lane);
