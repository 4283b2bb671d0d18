set(AICPU_FOUND FALSE)
set(AICPU_NOT_FOUND_MESSAGE "AI CPU kernels are not supported by Jumar, which models the AI Cores only")
