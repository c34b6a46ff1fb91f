package example;

import org.springframework.scheduling.annotation.AsyncAnnotationBeanPostProcessor;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.stereotype.Component;

/** An application's own {@code @EnableAsync} keeps its attributes. */
@Component
@EnableAsync(order = 7)
class OwnAsyncCheck implements Check {
  private final AsyncAnnotationBeanPostProcessor processor;

  OwnAsyncCheck(AsyncAnnotationBeanPostProcessor processor) {
    this.processor = processor;
  }

  @Override
  public void run() {
    expect(processor.getOrder(), 7);
  }
}
