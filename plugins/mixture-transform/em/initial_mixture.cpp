#include <algorithm>
#include <array>
#include <bitbudget/parallel.hpp>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "features.hpp"

namespace bitbudget::em {
namespace {

/// Rows that are seeded together: a class that owns components, or else all.
struct Group {
  std::vector<std::size_t> rows;
  std::size_t first_component = 0;
  std::size_t components = 0;
  std::vector<double> residuals;  // Each feature's squared distances from the clusters' means.
};

/// From 0 up to 1. The standard distributions differ between libraries.
double draw_share(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

std::vector<std::size_t> count_levels(const Rows& rows, const Options& options) {
  require(options.levels.empty() || options.levels.size() == rows.columns,
          "each categorical column needs its levels");
  std::vector<std::size_t> levels = options.levels;
  levels.resize(rows.columns);
  for (std::size_t at = 0; at < rows.values.size(); ++at) {
    const float value = rows.values[at];
    require(value >= 0 && value < 65536 && value == std::floor(value),
            "a category must be a whole number from 0 to 65535");
    std::size_t& count = levels[at % rows.columns];
    const auto level = static_cast<std::size_t>(value);
    require(options.levels.empty() || level < count, "a category exceeds its column's levels");
    count = std::max(count, level + 1);
  }
  return levels;
}

void describe_gaussian(Mixture& whole, const Rows& rows, double floor) {
  const auto count = static_cast<double>(rows.count());
  whole.means.resize(rows.columns);
  whole.variances.resize(rows.columns);
  // Offsets from the first row do not cancel, and are exactly 0 in a constant column.
  const std::span<const float> origin = rows.row(0);
  for (std::size_t index = 0; index < rows.count(); ++index) {
    const std::span<const float> row = rows.row(index);
    for (std::size_t column = 0; column < rows.columns; ++column) {
      const double offset = double{row[column]} - origin[column];
      whole.means[column] += offset;
      whole.variances[column] += offset * offset;
    }
  }
  for (std::size_t column = 0; column < rows.columns; ++column) {
    const double offset = whole.means[column] / count;
    require(std::isfinite(offset), "the values must be finite");
    whole.means[column] = origin[column] + offset;
    whole.variances[column] = whole.variances[column] / count - offset * offset;
  }
  // A constant column has no scale, and borrows the widest.
  const double widest = std::ranges::max(whole.variances);
  for (double& variance : whole.variances) {
    if (variance <= 0) variance = widest > 0 ? widest : 1;
    whole.floors.push_back(floor * variance);
  }
}

/// One component for all rows: their Gaussian, or the uniform discrete distribution.
Mixture describe_whole(const Rows& rows, const Options& options) {
  Mixture whole{.family = options.family, .components = 1, .columns = rows.columns, .joint = {1}};
  if (is_gaussian(options.family)) {
    describe_gaussian(whole, rows, options.floor);
  } else if (options.family == Family::bernoulli) {
    require(std::ranges::all_of(rows.values, [](float x) { return x == 0 || x == 1; }),
            "a Bernoulli value must be 0 or 1");
    whole.means.assign(rows.columns, 0.5);
    whole.floors.assign(rows.columns, options.floor / 2);
  } else {
    whole.levels = count_levels(rows, options);
    for (const std::size_t levels : whole.levels) {
      whole.means.insert(whole.means.end(), levels, 1.0 / static_cast<double>(levels));
      whole.floors.push_back(options.floor / static_cast<double>(levels));
    }
  }
  return whole;
}

std::vector<Group> make_groups(const Rows& rows, const Options& options, std::size_t classes) {
  std::vector<Group> groups(options.owned ? classes : 1);
  for (std::size_t row = 0; row < rows.count(); ++row) {
    groups[options.owned ? class_of(rows, row) : 0].rows.push_back(row);
  }
  std::size_t given = 0;
  for (Group& group : groups) {
    group.components = group.rows.empty() ? 0 : 1;
    given += group.components;
  }
  require(given <= options.components, "each class must be able to own a component");
  for (; given < options.components; ++given) {
    ++std::ranges::max_element(groups, {}, [](const Group& group) {
        return static_cast<double>(group.rows.size()) /
               (static_cast<double>(group.components) + 0.5);
      })->components;
  }
  for (std::size_t at = 1; at < groups.size(); ++at) {
    groups[at].first_component = groups[at - 1].first_component + groups[at - 1].components;
  }
  return groups;
}

void keep_subsample(Group& group, std::mt19937_64& random) {
  std::vector<std::size_t>& rows = group.rows;
  const std::size_t kept = std::min(rows.size(), 256 + 16 * group.components);
  for (std::size_t at = 0; at < kept; ++at) {
    std::swap(rows[at], rows[at + random() % (rows.size() - at)]);
  }
  rows.resize(kept);
}

float squared_distance(const float* from, const float* to, std::size_t size) {
  std::array<float, 8> sums = {};  // Independent sums, which the compiler may vectorize.
  std::size_t at = 0;
  for (; at + sums.size() <= size; at += sums.size()) {
    for (std::size_t lane = 0; lane < sums.size(); ++lane) {
      const float offset = from[at + lane] - to[at + lane];
      sums[lane] += offset * offset;
    }
  }
  for (; at < size; ++at) sums[0] += (from[at] - to[at]) * (from[at] - to[at]);
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

/// k-means++ (Arthur and Vassilvitskii, 2007). Returns each cluster's points. Once every point is a
/// seed, further clusters repeat one.
std::vector<std::vector<std::size_t>> draw_clusters(std::span<const float> points,
                                                    std::size_t width, std::size_t count,
                                                    std::mt19937_64& random) {
  const std::size_t size = points.size() / width;
  std::vector<float> distances(size, std::numeric_limits<float>::infinity());
  std::vector<std::size_t> nearest(size);
  std::vector<double> cumulative(size);
  std::vector<std::size_t> seeds;
  for (std::size_t cluster = 0; cluster < count; ++cluster) {
    const auto drawn = std::ranges::upper_bound(cumulative, draw_share(random) * cumulative.back());
    seeds.push_back(drawn == cumulative.end() ? cluster % size : drawn - cumulative.begin());
    double total = 0;
    for (std::size_t point = 0; point < size; ++point) {
      const float distance =
          squared_distance(&points[point * width], &points[seeds.back() * width], width);
      if (distance < distances[point]) {
        distances[point] = distance;
        nearest[point] = cluster;
      }
      cumulative[point] = total += distances[point];
    }
  }
  std::vector<std::vector<std::size_t>> clusters(count);
  for (std::size_t point = 0; point < size; ++point) clusters[nearest[point]].push_back(point);
  for (std::size_t cluster = 0; cluster < count; ++cluster) {
    if (clusters[cluster].empty()) clusters[cluster].push_back(seeds[cluster]);
  }
  return clusters;
}

/// Sets the means of the group's components to those of clusters of its rows.
void seed_means(Mixture& mixture, Group& group, const Rows& rows, const Mixture& whole,
                const Options& options) {
  std::mt19937_64 random(options.seed * options.components + group.first_component);
  keep_subsample(group, random);
  const Features features(whole);
  const std::size_t width = whole.width();
  std::vector<float> expanded(features.size());
  std::vector<float> points(group.rows.size() * width);
  for (std::size_t point = 0; point < group.rows.size(); ++point) {
    features.expand(rows.row(group.rows[point]), expanded.data());
    std::copy_n(expanded.begin(), width, &points[point * width]);
  }
  group.residuals.resize(width);
  double* means = &mixture.means[group.first_component * width];
  for (const auto& cluster : draw_clusters(points, width, group.components, random)) {
    const auto size = static_cast<double>(cluster.size());
    for (std::size_t feature = 0; feature < width; ++feature) {
      double sum = 0;
      for (const std::size_t point : cluster) sum += points[point * width + feature];
      if (!is_gaussian(mixture.family)) {
        // Some of the uniform distribution keeps the probabilities above their floors.
        const double uniform = std::max(options.floor, 1 / (size + 1));
        *means++ = std::lerp(sum / size, whole.means[feature], uniform);
        continue;
      }
      *means++ = features.centre(feature) + features.scale(feature) * sum / size;
      for (const std::size_t point : cluster) {
        const double offset = points[point * width + feature] - sum / size;
        group.residuals[feature] += offset * offset;
      }
    }
  }
}

/// All start with the variance within the clusters, and one row's worth of the whole's.
void seed_variances(Mixture& mixture, std::span<const Group> groups, const Mixture& whole) {
  mixture.variances.resize(mixture.means.size());
  for (std::size_t column = 0; column < mixture.columns; ++column) {
    double residual = 1;
    double count = 1;
    for (const Group& group : groups) {
      if (group.rows.empty()) continue;
      residual += group.residuals[column];
      count += static_cast<double>(group.rows.size());
    }
    for (std::size_t at = column; at < mixture.variances.size(); at += mixture.columns) {
      mixture.variances[at] =
          std::max(whole.variances[column] * residual / count, whole.floors[column]);
    }
  }
}

}  // namespace

Mixture initial_mixture(const Rows& rows, const Options& options) {
  std::size_t classes = options.classes;
  if (classes == 0) {
    classes = rows.labels.empty() ? 1 : std::max(std::ranges::max(rows.labels), 0) + std::size_t{1};
  }
  check(rows, classes);
  require(rows.count() > 0 && options.components > 0, "EM needs a row and a component");
  require(options.floor >= 1e-6 && options.floor <= 1, "the floor must be from 1e-6 to 1");

  const Mixture whole = describe_whole(rows, options);
  Mixture mixture = whole;
  mixture.components = options.components;
  mixture.means.resize(options.components * whole.width());
  std::vector<Group> groups = make_groups(rows, options, classes);
  parallel_for(groups.size(), [&](std::size_t at) {
    if (groups[at].components > 0) seed_means(mixture, groups[at], rows, whole, options);
  });
  if (is_gaussian(options.family)) seed_variances(mixture, groups, whole);

  std::vector<double> class_rows(classes);
  for (std::size_t row = 0; row < rows.count(); ++row) ++class_rows[class_of(rows, row)];
  mixture.joint.assign(classes * options.components, 0);
  for (std::size_t label = 0; label < classes; ++label) {
    const Group& group = groups[options.owned ? label : 0];
    if (group.components == 0) continue;
    std::fill_n(&mixture.joint[label * options.components + group.first_component],
                group.components,
                class_rows[label] / static_cast<double>(rows.count() * group.components));
  }
  return mixture;
}

}  // namespace bitbudget::em
