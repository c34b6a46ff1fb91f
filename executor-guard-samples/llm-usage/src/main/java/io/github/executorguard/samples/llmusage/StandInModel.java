package io.github.executorguard.samples.llmusage;

import org.springframework.stereotype.Component;

/** Stands in for a language model: it calls nothing, and counts words as tokens. */
@Component
class StandInModel {
  static final String NAME = "local-stand-in";

  record Completion(String text, int promptTokens, int completionTokens) {}

  Completion complete(String prompt) {
    int promptTokens = words(prompt);
    String text = "This is a stand-in, not a model. Words in your prompt: " + promptTokens;
    return new Completion(text, promptTokens, words(text));
  }

  private static int words(String text) {
    return text.strip().split("\\s+", -1).length;
  }
}
