package io.github.executorguard.internal.boot.durable.payload;

import java.util.Map;

/**
 * What a pool with {@code propagate-context} stores of a call's caller.
 *
 * @param trace the headers that would carry the trace to another service
 */
public record CallerContext(Map<String, String> mdc, Map<String, String> trace) {}
