"""The public functions. Each reads its arguments and hands the work to the driver."""
