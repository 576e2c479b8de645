#pragma once

#include <vector>

// Sums a spectrum into `count` bands of equal width. Bins that are left over belong to none.
std::vector<float> to_bands(const std::vector<float> &spectrum, int count);
