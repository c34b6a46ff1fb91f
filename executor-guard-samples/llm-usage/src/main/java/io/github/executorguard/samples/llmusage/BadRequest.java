package io.github.executorguard.samples.llmusage;

import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/** A refusal that says what to send instead. */
@SuppressWarnings("serial")
final class BadRequest extends ResponseStatusException {
  BadRequest(String fix) {
    super(HttpStatus.BAD_REQUEST, fix);
  }
}
