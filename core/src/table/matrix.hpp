#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "table/row.hpp"

namespace bitbudget {

/// A map of two inputs, laid out as a matrix.
struct Matrix {
  std::size_t top_row = 0;  ///< Among the rows: the corner cell, then one axis.
  std::size_t down = 0;     ///< Which of the three names runs down the first column,
  std::size_t across = 0;   ///< and which across the top row.
};

/// `names` are two inputs and the output. Throws InputError if a matrix does not tell its axes.
std::optional<Matrix> find_matrix(const Rows& rows, std::span<const std::string> names,
                                  const std::filesystem::path& origin);

}  // namespace bitbudget
