"""Runs Stack Exchange Data Explorer's T-SQL on the warehouse.

sqlglot parses each statement. What `+`, `/` or `=` means in SQL Server depends on the types of its
operands, so each expression is translated together with its type. Only the constructs listed in
these modules are translated; any other is refused by name.
"""
