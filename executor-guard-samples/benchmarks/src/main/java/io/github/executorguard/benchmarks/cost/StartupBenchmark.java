package io.github.executorguard.benchmarks.cost;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.ClassUtils;

/** Starts a Boot application, once in a fresh JVM. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up
public class StartupBenchmark {
  @Param public Side side;

  @Param({"0", "1", "100"})
  public int pools;

  @Param({"0", "2000"})
  public int beans;

  private Class<?>[] beanTypes;
  private ConfigurableApplicationContext context;

  /**
   * Each bean has a class of its own, since Spring and the starter remember what they have read.
   */
  @Setup
  public void defineBeanTypes() throws IOException, IllegalAccessException {
    byte[] template =
        new ClassPathResource(ClassUtils.getClassFileName(OrdinaryBean.class), OrdinaryBean.class)
            .getContentAsByteArray();
    beanTypes = new Class<?>[beans];
    for (int i = 0; i < beans; i++) {
      beanTypes[i] = MethodHandles.lookup().defineHiddenClass(template, false).lookupClass();
    }
  }

  @Benchmark
  public void start() {
    context = Application.start(side, pools, Setting.BASE, Setting.BASE.queue, beanTypes);
  }

  @TearDown
  public void close() {
    context.close();
  }
}
