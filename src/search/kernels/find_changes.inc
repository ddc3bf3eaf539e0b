// The `find_changes` kernel, over the ActiveMask, mask_of and disagree that the including file defines.

// It has no branches on the bytes, which would be guessed badly.
static void find_changes(Changes *changes, const Batch *batch, LaneSet active) {
    const Changes lists = *changes;
    const Batch source = *batch;
    const ActiveMask mask = mask_of(active);
    const uint32_t model = lanes_lowest(active);
    const uint32_t partial = active != lanes_first(source.lanes);
    size_t varying = 0;
    size_t uniform = 0;
    FOR_EACH_STRETCH(first, source) {
        FOR_EACH_LANE(bit, lanes_of_flags(source.touched + first)) {
            const uint32_t row = first + bit;
            const uint8_t *bytes = batch_row(&source, row);
            const uint8_t value = bytes[model];
            const uint32_t differs = disagree(bytes, source.lanes, &mask, value);
            const uint32_t changed = value != source.base[row];
            lists.varying[varying] = row;
            lists.uniform[uniform] = row;
            lists.values[uniform] = value;
            varying += differs;
            uniform += changed & ~differs;
            source.touched[row] = (uint8_t)(differs | changed | partial);
        }
    }
    changes->varying_count = (uint32_t)varying;
    changes->uniform_count = (uint32_t)uniform;
}
