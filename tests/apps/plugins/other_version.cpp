#include <bitbudget/plugin.hpp>

extern "C" [[gnu::visibility("default")]] const bitbudget::Handshake bitbudget_handshake{
    .interface_version = 9999};
