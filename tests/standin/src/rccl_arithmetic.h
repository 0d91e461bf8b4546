// The reductions of the stand-in RCCL. Each step is rounded to the type, as it is between the ranks of a ring.
#pragma once

namespace standin {

struct Bfloat16 {
    uint16_t bits;

    Bfloat16() = default;
    explicit Bfloat16(float value) {
        uint32_t wide;
        memcpy(&wide, &value, 4);
        bits = std::isnan(value) ? 0x7fc0 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
    }
    explicit operator float() const {
        uint32_t wide = uint32_t(bits) << 16;
        float value;
        memcpy(&value, &wide, 4);
        return value;
    }
};

// `Wide` is the type of the arithmetic: unsigned for integers, so that they wrap.
template <class T, class Wide>
T combine(T a, T b, ncclRedOp_t op) {
    if (op == ncclSum || op == ncclAvg) return T(Wide(a) + Wide(b));
    if (op == ncclProd) return T(Wide(a) * Wide(b));
    if constexpr (std::is_integral_v<T>)
        return op == ncclMax ? std::max(a, b) : std::min(a, b);
    else
        return T(op == ncclMax ? std::fmax(Wide(a), Wide(b)) : std::fmin(Wide(a), Wide(b)));
}

template <class T, class Wide>
std::string fold_as(const std::vector<std::string>& parts, ncclRedOp_t op) {
    std::string result = parts[0];
    for (size_t offset = 0; offset < result.size(); offset += sizeof(T)) {
        T total, next;
        memcpy(&total, &result[offset], sizeof(T));
        for (size_t rank = 1; rank < parts.size(); rank++) {
            memcpy(&next, &parts[rank][offset], sizeof(T));
            total = combine<T, Wide>(total, next, op);
        }
        using Divided = std::conditional_t<std::is_integral_v<T>, T, Wide>;
        if (op == ncclAvg) total = T(Divided(total) / Divided(parts.size()));
        memcpy(&result[offset], &total, sizeof(T));
    }
    return result;
}

inline std::string fold(const std::vector<std::string>& parts, ncclDataType_t type, ncclRedOp_t op) {
    switch (type) {
        case ncclInt8: return fold_as<int8_t, uint64_t>(parts, op);
        case ncclUint8: return fold_as<uint8_t, uint64_t>(parts, op);
        case ncclInt32: return fold_as<int32_t, uint64_t>(parts, op);
        case ncclUint32: return fold_as<uint32_t, uint64_t>(parts, op);
        case ncclInt64: return fold_as<int64_t, uint64_t>(parts, op);
        case ncclUint64: return fold_as<uint64_t, uint64_t>(parts, op);
        case ncclFloat16: return fold_as<_Float16, float>(parts, op);
        case ncclFloat32: return fold_as<float, float>(parts, op);
        case ncclFloat64: return fold_as<double, double>(parts, op);
        default: return fold_as<Bfloat16, float>(parts, op);
    }
}

}  // namespace standin
