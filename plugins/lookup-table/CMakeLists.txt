bitbudget_add_plugin(lookup-table lookup_table.cpp)
