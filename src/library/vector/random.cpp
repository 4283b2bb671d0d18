// The Philox generator of random numbers.
#include <cstring>

#include "library/vector/routine.h"

namespace jumar::abi::vector {
namespace {

using namespace library;

// On four registers of words: two wide products, four exclusive ors and two sums.
constexpr int64_t kOperationsPerRound = 8;

using Counter = std::array<uint32_t, 4>;

Counter philox_block(Counter words, std::array<uint32_t, 2> key, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * words[0], second = uint64_t{0xCD9E8D57} * words[2];
    words = {static_cast<uint32_t>(second >> 32) ^ words[1] ^ key[0], static_cast<uint32_t>(second),
             static_cast<uint32_t>(first >> 32) ^ words[3] ^ key[1], static_cast<uint32_t>(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return words;
}

}  // namespace

void philox(const Invocation& invocation, const Argument& dst, const Philox& start, const Extents& extents) {
  Routine routine(invocation);
  routine.require_type(dst.type);
  if (!routine) return;
  routine.require(start.rounds == 7 || start.rounds == 10, "7 or 10 rounds");
  if (!routine.require(extents.rows * extents.columns > 0, "at least one element")) return;
  const View result = routine.output("dst", dst, {extents.rows, extents.columns, extents.columns});
  routine.run_whole(kOperationsPerRound * start.rounds * divide_up(extents.rows * extents.columns, 256), [=] {
    std::vector<uint32_t> words(round_up(extents.columns, 4));
    for (int64_t row = 0; row < extents.rows; ++row) {
      auto counter = std::bit_cast<unsigned __int128>(start.counter) + row * extents.pitch / 4;
      for (size_t i = 0; i < words.size(); i += 4)
        std::ranges::copy(
            philox_block(std::bit_cast<Counter>(counter++), std::to_array(start.key), start.rounds),
            &words[i]);
      // A float is uniform in [0, 1): 23 random bits, over 2^23.
      if (result.type == DataType::Float)
        for (uint32_t& word : words)
          word = std::bit_cast<uint32_t>(static_cast<float>(word & 0x7fffff) * 0x1p-23F);
      std::memcpy(result.at(row, 0).place.data(), words.data(), extents.columns * sizeof(uint32_t));
    }
  });
}

}  // namespace jumar::abi::vector
