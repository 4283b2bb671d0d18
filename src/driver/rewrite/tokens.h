// The lexer's names, which every rule uses.
#pragma once

#include "base/lexer.h"

namespace jumar::driver::rewrite {

using base::Directive;
using base::lex;
using base::LexedFile;
using base::Token;
using base::TokenKind;
using base::Tokens;

}  // namespace jumar::driver::rewrite
