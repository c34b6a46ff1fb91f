package io.github.executorguard.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mockingDetails;

import io.github.executorguard.GuardedExecutor;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

/** Pools as an application's own tests set them up. */
@DirtiesContext
@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.NONE,
    properties = {
      "executor-guard.pools.mocked.core-size=1",
      "executor-guard.pools.sized.core-size=1",
      "executor-guard.pools.sized.max-size=7"
    })
class TestContextTests {
  @MockitoBean Executor mocked;

  @Configuration
  @ImportAutoConfiguration({
    ExecutorGuardAutoConfiguration.class,
    TaskExecutionAutoConfiguration.class
  })
  static class Application {}

  @DynamicPropertySource
  static void lateSettings(DynamicPropertyRegistry settings) {
    settings.add("executor-guard.pools.sized.core-size", () -> 3);
    settings.add("executor-guard.pools.late.core-size", () -> 2);
  }

  @Test
  void dynamicPropertiesChangeAndDeclarePools(
      @Autowired GuardedExecutor sized, @Autowired GuardedExecutor late) {
    assertThat(sized.getCorePoolSize()).isEqualTo(3);
    assertThat(sized.getMaxPoolSize()).isEqualTo(7);
    assertThat(late.getCorePoolSize()).isEqualTo(2);
  }

  @Test
  void aMockReplacesThePoolOfItsNameAndNotBootsExecutor(ApplicationContext context) {
    assertThat(context.getBean("mocked")).isSameAs(mocked);
    assertThat(mockingDetails(context.getBean("applicationTaskExecutor")).isMock()).isFalse();
  }
}
