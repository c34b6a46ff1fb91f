<configuration>
  <!-- Standard output carries the results, and a node's reports to the trial that started it. -->
  <appender name="err" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level [%thread] %logger{0}: %msg%n%ex{3}</pattern>
    </encoder>
  </appender>
  <root level="WARN">
    <appender-ref ref="err"/>
  </root>
</configuration>
