package example;

import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.stereotype.Component;

/** Boot's registry has its JVM meters, which it loses when it is created early, and ours. */
@Component
class ActuatorCheck implements Check {
  private final MeterRegistry meters;

  ActuatorCheck(MeterRegistry meters) {
    this.meters = meters;
  }

  @Override
  public void run() {
    expect(meters.get("jvm.threads.live").gauge().value() > 0, true);
    expect(meters.get("executor.guard.queue.capacity").tag("name", "jobs").gauge().value(), 100.0);
  }
}
