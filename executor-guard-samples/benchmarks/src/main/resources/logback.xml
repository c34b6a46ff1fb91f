<configuration>
  <!-- The benchmarks lose tasks on purpose, and standard output is for their tables. -->
  <appender name="errors" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger: %message%n</pattern>
    </encoder>
  </appender>
  <root level="ERROR">
    <appender-ref ref="errors"/>
  </root>
</configuration>
