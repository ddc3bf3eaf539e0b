// FCEUX and NesHawk know many dumps by their checksum, and then do not believe the header. These are the
// cases in which play can depend on that. They are from FCEUX 2.6.5 and from NesCartDB, which NesHawk uses.
// Each dump is named by the CRC-32 of its PRG and CHR. QuickNES has no such list.
#include "machine/nes/cartridge.h"

#include "base/memory.h"

enum { IN_DATABASES = IN_FCEUX | IN_CYCLE_EXACT, AS_HEADER = -1, NOT_FOUR_SCREEN = -2, KIB = 1024 };

#define DUMPS(...) ((const uint32_t[]){__VA_ARGS__, 0})

// For dumps that often have a wrong header.
static const struct {
    uint8_t emulators;
    int16_t mapper;
    int16_t mirroring;
    const uint32_t *dumps;
} BOARDS[] = {
    {IN_DATABASES, AS_HEADER, MIRROR_VERTICAL,
     DUMPS(0xCFB224E6, 0x4F2F1846, 0x82F204AE, 0x684AFCCD, 0xAD9C63E2, 0xE1526228)},
    {IN_DATABASES, 0, MIRROR_HORIZONTAL, DUMPS(0xFCDACA80, 0xC05A365B, 0x32FA246F, 0xB3C30BEA, 0xE492D45A)},
    {IN_DATABASES, 0, MIRROR_VERTICAL, DUMPS(0xE28F2596)},
    {IN_DATABASES, 1, AS_HEADER, DUMPS(0x934DB14A, 0xF74DFC91)},
    {IN_DATABASES, 1, NOT_FOUR_SCREEN,
     DUMPS(0xD8EE7669, 0x5B837E8D, 0x37BA3261, 0x5B6CA654, 0x61A852EA, 0x391AA1B8, 0xA5E8D2CD, 0x3F56A392,
           0x078CED30, 0xFE364BE5, 0xD09B74DC, 0xE8BAA782, 0xCD7A2FD7, 0x63469396, 0xE94D5181, 0x7156CB4D,
           0x70F67AB7, 0x291BCD7D, 0xCC3544B0)},
    {IN_DATABASES, 2, MIRROR_HORIZONTAL, DUMPS(0x9EA1DC76, 0x6D65CAC6)},
    {IN_DATABASES, 2, MIRROR_VERTICAL,
     DUMPS(0xE1B260DA, 0x1D0F4D6B, 0x804F898A, 0x55773880, 0x6E0EB43E, 0x2BB6A0F8, 0x02863604, 0x419461D0)},
    {IN_DATABASES, 3, AS_HEADER, DUMPS(0xC9EE15A7)},
    {IN_DATABASES, 3, MIRROR_HORIZONTAL, DUMPS(0xDBF90772, 0xD858033D)},
    {IN_DATABASES, 3, MIRROR_VERTICAL,
     DUMPS(0x9BDE3267, 0xD8EFF0DF, 0x1D41CC8C, 0xCF322BB3, 0xB5D28EA2, 0x02CC3973)},
    {IN_DATABASES, 4, MIRROR_HORIZONTAL, DUMPS(0x13E09D7A)},
    {IN_DATABASES, 4, MIRROR_FOUR_SCREEN, DUMPS(0x404B2E8B)},
    {IN_DATABASES, 4, NOT_FOUR_SCREEN, DUMPS(0x15141401, 0x59280BEC, 0x7474AC92, 0x5337F73C, 0x9EEFB4B4)},
    {IN_DATABASES, 5, NOT_FOUR_SCREEN, DUMPS(0x9CBADC25)},
    {IN_DATABASES, 7, NOT_FOUR_SCREEN, DUMPS(0xF518DD58)},
    {IN_DATABASES, 9, MIRROR_HORIZONTAL, DUMPS(0x84382231)},
    {IN_DATABASES, 11, MIRROR_VERTICAL, DUMPS(0x345D3A1A)},
    {IN_DATABASES, 13, MIRROR_VERTICAL, DUMPS(0x5E66EAEA)},
    {IN_DATABASES, 16, AS_HEADER, DUMPS(0x33B899C9, 0xA262A81F)},
    {IN_DATABASES, 16, NOT_FOUR_SCREEN, DUMPS(0xBFC7A2E9, 0x6E68E31A)},
    {IN_DATABASES, 23, AS_HEADER, DUMPS(0xE4A291CE)},
    {IN_DATABASES, 32, NOT_FOUR_SCREEN, DUMPS(0x283AD224)},
    {IN_DATABASES, 32, MIRROR_FIRST, DUMPS(0x243A8735)},
    {IN_DATABASES, 33, AS_HEADER, DUMPS(0xBC7B1D0F)},
    {IN_DATABASES, 34, MIRROR_HORIZONTAL, DUMPS(0xC2730C30)},
    {IN_DATABASES, 37, AS_HEADER, DUMPS(0xF46EF39A)},
    {IN_DATABASES, 48, AS_HEADER, DUMPS(0xE2C94BC2)},
    {IN_DATABASES, 48, NOT_FOUR_SCREEN,
     DUMPS(0xAEBD6549, 0x6CDC0CD9, 0x99C395F9, 0xA7B0536C, 0x40C0AD47, 0x1500E835)},
    {IN_DATABASES, 66, MIRROR_VERTICAL, DUMPS(0xBDE3AE9B, 0x9552E8DF, 0x811F06D9, 0xD26EFD78)},
    {IN_DATABASES, 70, AS_HEADER, DUMPS(0xBBA58BE5, 0x370CEB65)},
    {IN_DATABASES, 70, MIRROR_VERTICAL, DUMPS(0xDD8ED0F7)},
    {IN_DATABASES, 71, AS_HEADER, DUMPS(0xE62E3382)},
    {IN_DATABASES, 78, NOT_FOUR_SCREEN, DUMPS(0x3D1C3137)},
    {IN_DATABASES, 79, MIRROR_VERTICAL, DUMPS(0x1EB4A920, 0x3E1271D5)},
    {IN_DATABASES, 88, MIRROR_HORIZONTAL, DUMPS(0xD2699893)},
    {IN_DATABASES, 118, AS_HEADER, DUMPS(0x78B657AC, 0x90C773C1, 0xB9B4D9E0, 0x07D92C31, 0x37B62D04)},
    {IN_DATABASES, 140, MIRROR_VERTICAL, DUMPS(0xE46B1C5D, 0x3293AFEA, 0x6BC65D7E)},
    {IN_DATABASES, 152, NOT_FOUR_SCREEN, DUMPS(0x0F141525, 0xBDA8F8E4, 0xB1A94B82, 0x026C5FCA)},
    {IN_DATABASES, 153, NOT_FOUR_SCREEN, DUMPS(0x3F15D20D)},
    {IN_DATABASES, 154, NOT_FOUR_SCREEN, DUMPS(0xD1691028)},
    {IN_DATABASES, 155, NOT_FOUR_SCREEN, DUMPS(0xCFD4A281, 0x2F27CDEF)},
    {IN_DATABASES, 159, AS_HEADER,
     DUMPS(0xE170404C, 0x276AC722, 0x0CF42E69, 0xDCB972CE, 0xB7F28915, 0x183859D2)},
    {IN_DATABASES, 180, MIRROR_HORIZONTAL, DUMPS(0xC68363F6)},
    {IN_DATABASES, 181, AS_HEADER, DUMPS(0x0F05FF0A)},
    {IN_DATABASES, 206, MIRROR_HORIZONTAL, DUMPS(0x276237B3)},
    {IN_DATABASES, 207, NOT_FOUR_SCREEN, DUMPS(0x7678F1D5)},
    {IN_DATABASES, 210, MIRROR_HORIZONTAL, DUMPS(0xBD523011)},
    {IN_DATABASES, 210, MIRROR_VERTICAL,
     DUMPS(0x0C47946D, 0xC247CC80, 0x6EC51DE5, 0xADFFD64F, 0x429103C9, 0x81B7F1A8, 0x2447E03B, 0x1DC0F740,
           0xD323B806)},
    {IN_FCEUX, AS_HEADER, MIRROR_HORIZONTAL, DUMPS(0xAF5D7AA2)},
    {IN_FCEUX, 1, NOT_FOUR_SCREEN, DUMPS(0xF6FA4453, 0x57C12280, 0x970BD9C2, 0xA9A4EA4C)},
    {IN_FCEUX, 2, MIRROR_VERTICAL, DUMPS(0x266CE198, 0x28C11D24)},
    {IN_FCEUX, 3, MIRROR_VERTICAL, DUMPS(0xBC065FC3)},
    {IN_FCEUX, 4, AS_HEADER, DUMPS(0x21A653C7)},
    {IN_FCEUX, 4, MIRROR_VERTICAL, DUMPS(0x22D6D5BD, 0xD97C31B0)},
    {IN_FCEUX, 4, NOT_FOUR_SCREEN, DUMPS(0x4CCCD878)},
    {IN_FCEUX, 9, MIRROR_VERTICAL, DUMPS(0xBE939FCE)},
    {IN_FCEUX, 23, AS_HEADER, DUMPS(0x51E9CD33)},
    {IN_FCEUX, 32, NOT_FOUR_SCREEN, DUMPS(0x5555FCA3)},
    {IN_FCEUX, 34, MIRROR_VERTICAL, DUMPS(0x4C7C1AF3, 0x932FF06E)},
    {IN_FCEUX, 66, MIRROR_VERTICAL, DUMPS(0xE84274C5)},
    {IN_FCEUX, 71, AS_HEADER, DUMPS(0xAC7B0742)},
    {IN_FCEUX, 79, MIRROR_HORIZONTAL, DUMPS(0xA4FBB438, 0xD4A76B07)},
    {IN_FCEUX, 89, NOT_FOUR_SCREEN, DUMPS(0xBB7C5F7A)},
    {IN_FCEUX, 101, AS_HEADER, DUMPS(0x0DA5E32E)},
    {IN_FCEUX, 113, MIRROR_VERTICAL, DUMPS(0x8EAB381C)},
    {IN_FCEUX, 118, NOT_FOUR_SCREEN, DUMPS(0xCBF4366F)},
    {IN_FCEUX, 140, MIRROR_VERTICAL, DUMPS(0xC2DF0A00)},
    {IN_FCEUX, 206, MIRROR_HORIZONTAL, DUMPS(0x4E1C1E3C)},
    {IN_CYCLE_EXACT, 78, NOT_FOUR_SCREEN, DUMPS(0xBA51AC6F)},
    {IN_CYCLE_EXACT, 210, AS_HEADER, DUMPS(0x808606F0, 0x46FD7843)},
};

// For what an iNES 1 header cannot say. FCEUX takes no submapper from a checksum.
static const struct {
    uint8_t emulators;
    int8_t submapper;
    int8_t ram_kib;
    ExtraClock extra_clock;
    const uint32_t *dumps;
} DETAILS[] = {
    // Low G Man and Battletoads read the open bus where RAM would be.
    {IN_DATABASES, AS_HEADER, 0, .dumps = DUMPS(0x93991433, 0xAF65AA84)},
    {IN_CYCLE_EXACT, AS_HEADER, 0,
     .dumps = DUMPS(0x23D7D48F, 0x279710DC, 0x524A5A32, 0x9806CB84, 0xCEB65B06)},
    // The MMC1's larger boards.
    {IN_DATABASES, AS_HEADER, 16,
     .dumps = DUMPS(0x2225C20F, 0x2B11E0B0, 0x3F7AD415, 0x4642DDA6, 0xABBF7217, 0xC6182024, 0xCCF35C02,
                    0xFB69743A)},
    {IN_DATABASES, AS_HEADER, 32, .dumps = DUMPS(0xB8747ABF, 0xC3DE7C69, 0xC9556B36)},
    // The MMC5's boards.
    {IN_DATABASES, AS_HEADER, 0,
     .dumps = DUMPS(0x0AFB395E, 0x671F23A8, 0xB0480AE9, 0xB4735FAC, 0xBB7F829A, 0xCD4E7430, 0xED2465BE)},
    {IN_DATABASES, AS_HEADER, 8, .dumps = DUMPS(0x0EC6C023, 0x9CBADC25, 0xBC80FB52, 0xD532E98F)},
    {IN_DATABASES, AS_HEADER, 16,
     .dumps = DUMPS(0x15FE6D0F, 0x1CED086F, 0x39F2CE4B, 0x6396B988, 0x8CE478DB, 0x9C18762B, 0xACA15643,
                    0xEEE9A682, 0xF9B4240F, 0xFE3488D1)},
    {IN_DATABASES, AS_HEADER, 32, .dumps = DUMPS(0x184C2124, 0x6F4E4312, 0xEE8E6553, 0xF011E490, 0xF540677B)},
    // Kick Master and Shougi Meikan; Star Wars for PAL.
    {IN_FCEUX, AS_HEADER, AS_HEADER, EXTRA_CLOCK_AT_LINE_238, DUMPS(0x5104833E, 0x5A6860F1, 0xAE280E20)},
    {IN_FCEUX, AS_HEADER, AS_HEADER, EXTRA_CLOCK_BEFORE_PICTURE, DUMPS(0xFCD772EB)},
    // Cybernoid's bus conflicts, and BNROM's.
    {IN_CYCLE_EXACT, 2, 0, .dumps = DUMPS(0xAC8DCDEA, 0xA21E675C, 0xC2730C30)},
    // The MMC6, and Holy Diver.
    {IN_CYCLE_EXACT, 1, AS_HEADER, .dumps = DUMPS(0x889129CB, 0x998422FC, 0xD054FFB0)},
    {IN_CYCLE_EXACT, 3, 0, .dumps = DUMPS(0xBA51AC6F)},
    // Bandai's FCG, and its LZ93D50.
    {IN_CYCLE_EXACT, 4, 0,
     .dumps = DUMPS(0x2C4421B2, 0x33B899C9, 0x6E68E31A, 0x7B5206AF, 0x9C04C8D5, 0xA851CAE9, 0xD343C66A)},
    {IN_CYCLE_EXACT, 5, 0,
     .dumps = DUMPS(0x136CA449, 0x99240573, 0xA262A81F, 0xA9541452, 0xB049A8C4, 0xC2840372, 0xDB05106E,
                    0xDC52BF0C)},
    // The VRC2, without RAM and with it.
    {IN_CYCLE_EXACT, 3, 0,
     .dumps = DUMPS(0x0CC9FFEC, 0x39B68AA3, 0x49123146, 0x8A96E00D, 0x90F6FA33, 0xAC9895CC, 0xB27B8CF4,
                    0xD7FABAC1)},
    {IN_CYCLE_EXACT, 3, 8, .dumps = DUMPS(0xEB92B32A)},
    // Namco's 175.
    {IN_CYCLE_EXACT, 1, AS_HEADER,
     .dumps = DUMPS(0x0C47946D, 0x808606F0, 0x81B7F1A8, 0xBD523011, 0xC247CC80)},
};

static bool applies(uint32_t emulators, const uint32_t *dumps, const Rom *rom, Emulator emulator) {
    while (*dumps != 0 && *dumps != rom->crc) {
        dumps++;
    }
    return *dumps != 0 && emulators >> emulator & 1 && !rom->mapper_given;
}

static void correct_mirroring(Cartridge *cartridge, const Rom *rom, int32_t mirroring) {
    if (rom->mirroring_given || mirroring == AS_HEADER) {
        return;
    }
    if (mirroring != NOT_FOUR_SCREEN) {
        cartridge->mirroring = (Mirroring)mirroring;
        cartridge->fixed_mirroring = mirroring == MIRROR_FIRST;
    } else if (cartridge->mirroring == MIRROR_FOUR_SCREEN) {
        cartridge->mirroring = MIRROR_HORIZONTAL;
    }
}

Cartridge cartridge_identify(const Rom *rom, Emulator emulator) {
    Cartridge cartridge = {rom->mapper, rom->submapper, rom->mirroring, .ram_size = rom->prg_ram_size};
    for (size_t i = 0; i < COUNT_OF(BOARDS); i++) {
        if (applies(BOARDS[i].emulators, BOARDS[i].dumps, rom, emulator)) {
            cartridge.mapper = BOARDS[i].mapper == AS_HEADER ? rom->mapper : (uint16_t)BOARDS[i].mapper;
            correct_mirroring(&cartridge, rom, BOARDS[i].mirroring);
        }
    }
    for (size_t i = 0; i < COUNT_OF(DETAILS); i++) {
        if (applies(DETAILS[i].emulators, DETAILS[i].dumps, rom, emulator)) {
            cartridge.submapper =
                DETAILS[i].submapper == AS_HEADER ? rom->submapper : (uint8_t)DETAILS[i].submapper;
            cartridge.ram_known = DETAILS[i].ram_kib != AS_HEADER;
            cartridge.ram_size = cartridge.ram_known ? (uint32_t)DETAILS[i].ram_kib * KIB : rom->prg_ram_size;
            cartridge.extra_clock = DETAILS[i].extra_clock;
        }
    }
    // These boards never had four screens, though old headers say so.
    const uint32_t mapper = cartridge.mapper;
    if (emulator == EMULATOR_FCEUX ? mapper == 24 || mapper == 26 || mapper == 118
                                   : mapper == 78 && cartridge.submapper != 0) {
        correct_mirroring(&cartridge, rom, NOT_FOUR_SCREEN);
    }
    if (emulator != EMULATOR_FCEUX && mapper == 32 && cartridge.submapper == 1) {
        correct_mirroring(&cartridge, rom, MIRROR_FIRST);
    }
    cartridge.fixed_mirroring |= cartridge.mirroring == MIRROR_FOUR_SCREEN;
    return cartridge;
}
