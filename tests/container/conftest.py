from support.folders import empty_folder, folder, shared_lock, wide_folder  # noqa: F401
