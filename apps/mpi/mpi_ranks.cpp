#include <mpi.h>

#include <bitbudget/comparison.hpp>
#include <bitbudget/error.hpp>
#include <chrono>
#include <mutex>
#include <thread>

namespace bitbudget::app {
namespace {

constexpr int message_tag = 0;
constexpr int leaving_tag = 1;

void send(int rank, int tag, const std::string& text) {
  MPI_Send(text.data(), static_cast<int>(text.size()), MPI_CHAR, rank, tag, MPI_COMM_WORLD);
}

/// MPI's own waiting would keep a core busy.
std::string receive(int rank, MPI_Status& status) {
  for (int arrived = 0;;) {
    MPI_Iprobe(rank, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status);
    if (arrived != 0) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  int size = 0;
  MPI_Get_count(&status, MPI_CHAR, &size);
  std::string text(size, '\0');
  MPI_Recv(text.data(), size, MPI_CHAR, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD,
           MPI_STATUS_IGNORE);
  return text;
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw InputError("this MPI does not allow threads");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  /// A rank that fails must not wait for the others: mpirun ends them when it exits.
  ~MpiRanks() override {
    if (std::uncaught_exceptions() == 0) MPI_Finalize();
  }

  [[nodiscard]] int rank() const override { return rank_; }

  std::string ask(const std::string& question) override {
    const std::lock_guard lock(mutex_);
    send(0, message_tag, question);
    MPI_Status status;
    return receive(0, status);
  }

  void leave() override { send(0, leaving_tag, ""); }

  void serve(const std::function<std::string(int, const std::string&)>& answer) override {
    for (int others = size_ - 1; others > 0;) {
      MPI_Status status;
      const std::string question = receive(MPI_ANY_SOURCE, status);
      if (status.MPI_TAG == leaving_tag) {
        --others;
      } else {
        send(status.MPI_SOURCE, message_tag, answer(status.MPI_SOURCE, question));
      }
    }
  }

 private:
  int rank_ = 0;
  int size_ = 1;
  std::mutex mutex_;
};

}  // namespace
}  // namespace bitbudget::app

extern "C" void bitbudget_join_ranks(std::unique_ptr<bitbudget::Ranks>& ranks) {
  ranks = std::make_unique<bitbudget::app::MpiRanks>();
}
