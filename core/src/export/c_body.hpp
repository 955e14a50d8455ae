#pragma once

#include "export/c_ports.hpp"
#include "export/c_tables.hpp"

namespace bitbudget::exporting {

/// The statements of the exported function.
std::string print_body(const ProvenKernel& proven, const std::vector<Lowered>& lowered,
                       Names& names, PortPrinter& ports, TablePrinter& tables);

}  // namespace bitbudget::exporting
