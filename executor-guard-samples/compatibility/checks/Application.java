package example;

import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts, runs each check that was compiled in, and closes. The script reads what it prints. */
@SpringBootApplication
public class Application {
  public static void main(String[] args) throws Exception {
    try (ConfigurableApplicationContext context = SpringApplication.run(Application.class, args)) {
      System.out.println("Running on Boot " + SpringBootVersion.getVersion());
      for (Map.Entry<String, Check> check : context.getBeansOfType(Check.class).entrySet()) {
        check.getValue().run();
        System.out.println("Passed " + check.getKey());
      }
    }
  }
}
