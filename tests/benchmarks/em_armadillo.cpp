#include <armadillo>

#include "em_peers.hpp"

namespace bitbudget::testing {

TimedStep armadillo_step(const em::Mixture& start, const em::Rows& rows, int runs) {
  const auto floats = [&](const std::vector<double>& values) {
    const arma::mat table(values.data(), values.size() / start.components, start.components);
    return arma::conv_to<arma::fmat>::from(table);
  };
  const arma::fmat data(rows.values.data(), rows.columns, rows.count());
  arma::fgmm_diag model;
  TimedStep result;
  for (int run = 0; run < runs; ++run) {
    model.set_params(floats(start.means), floats(start.variances), floats(start.joint));
    result.timing.measure([&] {
      model.learn(data, start.components, arma::eucl_dist, arma::keep_existing, 0, 1, 1e-6F, false);
    });
  }
  result.log_likelihood = arma::mean(arma::conv_to<arma::rowvec>::from(model.log_p(data)));
  return result;
}

}  // namespace bitbudget::testing
