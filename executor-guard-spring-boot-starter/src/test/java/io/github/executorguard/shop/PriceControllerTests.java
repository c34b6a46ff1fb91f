package io.github.executorguard.shop;

import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.get;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.content;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.status;

import io.github.executorguard.GuardedExecutor;
import io.github.executorguard.autoconfigure.ExecutorGuardAutoConfiguration;
import io.github.executorguard.guarded.GuardedAutoConfiguration;
import io.github.executorguard.web.ExecutorGuardWebAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.autoconfigure.web.servlet.WebMvcTest;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

@DirtiesContext
@WebMvcTest
@ImportAutoConfiguration({
  ExecutorGuardAutoConfiguration.class,
  GuardedAutoConfiguration.class,
  ExecutorGuardWebAutoConfiguration.class
})
@Import(Orders.class)
class PriceControllerTests {
  @MockitoBean JdbcTemplate jdbc;
  @Autowired GuardedExecutor priceExecutor;
  @Autowired MockMvc mvc;

  @Test
  void aRefusalIsAnsweredWith503() throws Exception {
    priceExecutor.initiateShutdown();
    mvc.perform(get("/price?item=tea")).andExpect(status().isServiceUnavailable());

    priceExecutor.initialize(); // opens it again
    mvc.perform(get("/price?item=tea")).andExpect(content().string("3"));
  }
}
