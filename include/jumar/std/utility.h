// AscendC::Std's move, forward and index sequences.
#pragma once

#include <utility>

#include "jumar/std/type_traits.h"

namespace AscendC::Std {

using std::declval;
using std::forward;
using std::index_sequence;
using std::index_sequence_for;
using std::integer_sequence;
using std::make_index_sequence;
using std::make_integer_sequence;
using std::move;

template <class T, T... values>
using IntegerSequence = integer_sequence<T, values...>;
template <class T, T count>
using MakeIntegerSequence = make_integer_sequence<T, count>;

}  // namespace AscendC::Std
