package io.github.executorguard.samples.llmusage;

import java.time.OffsetDateTime;
import java.util.UUID;

/** The tokens that one request used. */
record UsageEvent(
    UUID requestId, String model, int promptTokens, int completionTokens, OffsetDateTime usedAt) {}
