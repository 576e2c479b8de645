#include "bands.h"

#include <gtest/gtest.h>

TEST(Bands, SumNeighbouringBins) {
  EXPECT_EQ(to_bands({1, 2, 3, 4}, 2), (std::vector<float>{3, 7}));
}

TEST(Bands, DropTheBinsLeftOver) {
  EXPECT_EQ(to_bands({1, 2, 3, 4, 5}, 2), (std::vector<float>{3, 7}));
}
